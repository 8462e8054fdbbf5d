export const CORE_TABLES = `
  -- Ids come from here rather than from the tables, so that none is used again after pruning.
  CREATE TABLE sequences (name TEXT PRIMARY KEY, last INTEGER NOT NULL) WITHOUT ROWID;
  INSERT INTO sequences VALUES ('events', 0), ('batches', 0);

  -- The bytes of events that were committed together, as one zstd frame. Its id is that of its first event.
  CREATE TABLE packs (
    id INTEGER PRIMARY KEY,
    last_event_id INTEGER NOT NULL,
    raw_bytes INTEGER NOT NULL,
    data BLOB NOT NULL
  );

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    event_type TEXT NOT NULL,
    severity TEXT NOT NULL,
    dedup_id TEXT,
    received_at_ms INTEGER NOT NULL,
    unsent TEXT,                  -- why it was recorded without notification
    cause_batch_id INTEGER,       -- the batch whose script or processor emitted it
    pack_id INTEGER NOT NULL,
    pack_offset INTEGER NOT NULL, -- its notes, body and payload lie end to end from here
    notes_bytes INTEGER NOT NULL,
    body_bytes INTEGER NOT NULL,
    payload_bytes INTEGER         -- null when the body is the payload
  );
  CREATE INDEX events_unsent ON events (received_at_ms) WHERE unsent IS NOT NULL;
  CREATE INDEX events_by_cause ON events (cause_batch_id) WHERE cause_batch_id IS NOT NULL;

  -- Apart from events, because an id must outlast a pruned event. A digest keeps rows small whatever the sender sends.
  CREATE TABLE dedup (digest BLOB PRIMARY KEY, event_id INTEGER NOT NULL, expires_at_ms INTEGER NOT NULL) WITHOUT ROWID;
  -- The latest of them, on their way there: for each commit the id of its last claiming event, and its claims, packed.
  CREATE TABLE dedup_log (id INTEGER PRIMARY KEY, claims BLOB NOT NULL);

  CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    destination TEXT NOT NULL,
    key TEXT NOT NULL,
    route TEXT NOT NULL,
    state TEXT NOT NULL,
    in_line INTEGER NOT NULL,        -- 1 while it holds a place in its group: unfinished, or dead under strict_order
    first_event_id INTEGER NOT NULL, -- that place
    due_at_ms INTEGER,               -- set on the head of a line alone: when it may be claimed, or its lease ends
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    first_at_ms INTEGER NOT NULL,
    last_at_ms INTEGER NOT NULL,
    quiet_ms INTEGER NOT NULL,
    max_ms INTEGER NOT NULL,
    max_events INTEGER NOT NULL,
    max_bytes INTEGER NOT NULL,
    updated_at_ms INTEGER NOT NULL,  -- its last change of state
    parent_id INTEGER,               -- the batch that was split to make it
    generation INTEGER NOT NULL DEFAULT 1, -- rises with each replay
    delivery_id TEXT,                -- drawn at the claim that finds none
    attempt INTEGER NOT NULL DEFAULT 0,
    sent INTEGER NOT NULL DEFAULT 0,
    maybe_arrived INTEGER NOT NULL DEFAULT 0,
    last_outcome TEXT,
    last_detail TEXT,
    holder TEXT,                     -- in a shared spool, the dispatcher that leased it last
    trouble TEXT                     -- JSON: its run of failures; null when it has none
  );
  -- Partial indexes keep the cost of placing and claiming independent of history, and of other destinations' backlogs.
  CREATE INDEX batches_in_line ON batches (destination, source, key, first_event_id) WHERE in_line = 1;
  CREATE INDEX batches_due ON batches (destination, due_at_ms) WHERE due_at_ms IS NOT NULL;
  CREATE INDEX batches_by_state ON batches (state, updated_at_ms, id);
  CREATE INDEX batches_by_parent ON batches (parent_id) WHERE parent_id IS NOT NULL;

  CREATE TABLE members (batch_id INTEGER NOT NULL, event_id INTEGER NOT NULL, PRIMARY KEY (batch_id, event_id)) WITHOUT ROWID;
  CREATE INDEX members_by_event ON members (event_id);

  CREATE TABLE attempts (
    batch_id INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    started_at_ms INTEGER NOT NULL,
    took_ms INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL,
    stderr TEXT,
    PRIMARY KEY (batch_id, attempt)
  ) WITHOUT ROWID;

  CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    uuid TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    last_event_at_ms INTEGER,
    allowance TEXT                   -- JSON: in a shared spool, what is left of its rate limit
  ) WITHOUT ROWID;

  CREATE TABLE destinations (
    name TEXT PRIMARY KEY,
    uuid TEXT NOT NULL,
    created_at_ms INTEGER NOT NULL,
    limits TEXT,                     -- JSON; null once the config no longer has it, which holds its backlog
    paused INTEGER NOT NULL DEFAULT 0,
    health TEXT NOT NULL,            -- JSON: its breaker
    next_send_at_ms INTEGER NOT NULL DEFAULT 0,
    next_tick_at_ms INTEGER          -- for a poll or sweep
  ) WITHOUT ROWID;

  -- The running processes of a shared spool.
  CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    pid INTEGER NOT NULL,
    roles TEXT NOT NULL,
    version TEXT NOT NULL,
    config_hash TEXT NOT NULL,
    started_at_ms INTEGER NOT NULL,
    seen_at_ms INTEGER NOT NULL
  ) WITHOUT ROWID;

  -- Cursors and tokens of processors, pollers and sweeps.
  CREATE TABLE job_state (source TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (source, name));
`;
