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
