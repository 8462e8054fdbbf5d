import type { Wait } from "../../../spool/looking/standing.ts";
import type { Handlers } from "../call.ts";
import { LIMITS } from "../contract/basics.ts";
import type { DELIVERY_OPERATIONS } from "../contract/deliveries.ts";
import { refusal } from "../refusal.ts";
import { asDeliveries, asEvent } from "../views.ts";
import { readCursor } from "./cursor.ts";

const asWait = (wait: Wait) => ({
  reason: wait.reason,
  detail: "detail" in wait ? wait.detail : null,
  untilMs: "untilMs" in wait ? wait.untilMs : null,
  deliveryId: "batchId" in wait ? wait.batchId : null,
});

export const DELIVERY_HANDLERS: Handlers<keyof typeof DELIVERY_OPERATIONS> = {
  async deliveries({ spool }, { state, subscription: source, cursor, limit = LIMITS.defaultPage, ...search }) {
    const at = readCursor(cursor, /^(\d{1,15})\.(\d{1,15})$/);
    const { items, next } = await spool.listBatches(
      { ...search, source, states: state && [state === "exhausted" ? "dead" : state] },
      { limit, after: at && { updatedAtMs: Number(at[0]), id: Number(at[1]) } },
    );
    return { items: await asDeliveries(spool, items), next: next ? `${next.updatedAtMs}.${next.id}` : null };
  },

  async delivery({ spool, clock }, { id }) {
    const batch = await spool.describeBatch(id, clock.nowMs());
    const [delivery] = batch ? await asDeliveries(spool, [batch]) : [];
    if (!batch || !delivery) throw refusal("not_found");
    return {
      delivery,
      parentId: batch.parentId,
      partIds: batch.partIds,
      waits: batch.waits.map(asWait),
      events: batch.events.slice(0, LIMITS.page).map(asEvent),
      eventsTruncated: batch.events.length > LIMITS.page,
      attempts: batch.attempts
        .slice(-LIMITS.page)
        .map(({ attempt, generation, startedAtMs, tookMs, outcome, detail }) => ({
          attempt,
          generation,
          startedAtMs,
          tookMs: Math.max(Math.round(tookMs), 0),
          outcome,
          detail,
        })),
      attemptsTruncated: batch.attempts.length > LIMITS.page || (batch.attempts[0]?.attempt ?? 1) > 1,
    };
  },

  async recorded({ spool }, { subscription: source, cursor, limit = LIMITS.defaultPage, ...search }) {
    const at = readCursor(cursor, /^(\d{1,15})$/);
    const { items, next } = await spool.listEvents(
      { ...search, source, recorded: true },
      { limit, after: at && Number(at[0]) },
    );
    return { items: items.map(asEvent), next: next === undefined ? null : String(next) };
  },

  async event({ spool }, { id }) {
    const trace = await spool.traceEvent(id);
    if (!trace) throw refusal("not_found");
    return { event: asEvent(trace.event), deliveries: await asDeliveries(spool, trace.batches.slice(-LIMITS.page)) };
  },

  async payload({ spool }, { eventId }) {
    const [event] = await spool.readEvents([eventId]);
    if (!event) throw refusal("not_found");
    const { source, notes, payload } = event;
    const truncated = payload.length > LIMITS.payloadBytes;
    return {
      eventId,
      subscription: source,
      contentType: notes.contentType,
      headers: notes.headers,
      // As a stream, a character that the cut has split is left out rather than garbled.
      text: new TextDecoder().decode(payload.subarray(0, LIMITS.payloadBytes), { stream: truncated }),
      bytes: payload.length,
      truncated,
    };
  },
};
