import { httpDestination, makeHome } from "./rig.ts";

/** Puts the bobbin `acme.feed` in a home. `tables` follows the manifest's opening keys. */
export function writeBobbin(home: { write(file: string, text: string): void }, tables: string, code: object) {
  const files = {
    "bobbin.toml": `name = "acme.feed"\nversion = "1"\nsummary = "A feed"\nprivate = true\n${tables}\n[outputs.entry]\ndescription = "an entry"\n`,
    "AGENTS.md":
      "---\nbobbin: acme.feed\n---\n## Needs from the human\n- secret, client_id, client_secret, refresh_token\n## Steps\n1. (outward) Register.\n",
    ...code,
  };
  for (const [name, text] of Object.entries(files)) home.write(`bobbins/acme/feed/${name}`, text);
}

const PROCESSOR_TABLES = `
source.template = { scheme = "hmac-sha256-hex", header = "X-Signature", key = "k" }
processor.module = "processor"
secrets.secret.description = "signs pushes"
settings.api.type = "string"
`;

/** A home whose instance `feed` runs the code `processor`, with `api.url` as its setting `api`, and emits to `sink`. */
export function homeWithProcessor(processor, api, sink) {
  const home = makeHome(`
[bobbins.feed]
bobbin = "acme.feed"
secrets.secret = { file = "secrets/rig" }
settings.api = "${api.url}"
outputs = { entry = "app" }
${httpDestination("app", sink.url)}`);
  writeBobbin(home, PROCESSOR_TABLES, { "processor.ts": processor });
  return home;
}
