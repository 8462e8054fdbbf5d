import { existsSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Snapshot } from "../../../config/snapshot.ts";
import { openRegistry } from "../../../registry/registry.ts";
import { summarize } from "../../../registry/summary.ts";
import { readText } from "../../../support/text.ts";
import type { Handlers } from "../call.ts";
import { refusal } from "../refusal.ts";

async function readCatalogue({ bobbinDirs }: Snapshot) {
  const items = [];
  for (const summary of openRegistry(bobbinDirs).summaries()) {
    items.push(summary);
    // Senders' requests share this thread.
    await nextTurn();
  }
  return { items };
}

/** Bobbins are looked for at a start and at a reload, so a list is good for as long as its snapshot. */
const catalogues = new WeakMap<Snapshot, ReturnType<typeof readCatalogue>>();

export const BOBBIN_HANDLERS: Handlers<"bobbins" | "bobbin"> = {
  bobbins({ snapshot }) {
    const catalogue = catalogues.get(snapshot) ?? readCatalogue(snapshot);
    catalogues.set(snapshot, catalogue);
    return catalogue;
  },

  async bobbin({ snapshot }, { name }) {
    const found = openRegistry(snapshot.bobbinDirs).find(name);
    if (!found || !("bobbin" in found)) throw refusal("not_found");
    const { dir, manifest } = found.bobbin;
    const { secrets = {}, settings = {}, outputs = {}, provider } = manifest;
    const rows = (table: Record<string, { description?: string; required?: boolean }>, isUsual: boolean) =>
      Object.entries(table).map(([name, { description = "", required = isUsual }]) => ({
        name,
        description,
        required,
      }));
    return {
      ...summarize(manifest),
      docsUrl: provider?.webhook_docs ?? provider?.api_docs ?? null,
      secrets: rows(secrets, true),
      settings: rows(settings, false),
      outputs: Object.entries(outputs).map(([name, { description }]) => ({ name, description })),
      setup: readText(join(dir, existsSync(join(dir, "SETUP.md")) ? "SETUP.md" : "AGENTS.md")),
    };
  },
};
