import { growth } from "../growth/row.ts";
import { backlog } from "./backlog.ts";
import { delivery } from "./delivery.ts";
import { disk } from "./disk.ts";
import { forged } from "./forged.ts";
import { idle } from "./idle.ts";
import { intake, postgres, small } from "./intake.ts";
import { latency } from "./latency.ts";
import { memory } from "./memory.ts";
import { prune } from "./prune.ts";
import type { Row } from "./row.ts";
import { single } from "./single.ts";
import { start } from "./start.ts";

export const ROWS: Row[] = [
  intake,
  small,
  postgres,
  single,
  delivery,
  latency,
  memory,
  idle,
  disk,
  backlog,
  prune,
  forged,
  start,
  growth,
];
