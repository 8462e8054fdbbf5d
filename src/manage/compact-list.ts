type NumberField<Item> = { [Field in keyof Item]-?: Item[Field] extends number ? Field : never }[keyof Item];

/** An array will do where there are few. */
export type Listed<Item> = Iterable<Item> & { readonly length: number };

/** Those of the items that pass a test, without a copy of them. */
export function only<Item>(items: Listed<Item>, keep: (item: Item) => boolean): Listed<Item> {
  const kept = () => Iterator.from(items).filter(keep);
  return { length: kept().reduce((count) => count + 1, 0), [Symbol.iterator]: kept };
}

export type Direction = "rising" | "falling";

/** Growing by chunks never holds an old copy beside a new one. */
const CHUNK_ROWS = 4096;

/**
 * A list of plain items that a small machine can hold a million of. The `fields`, which differ from item to item, take
 * 8 bytes each. The rest of an item must be JSON, and is kept once for all the items that have the same.
 */
export class CompactList<Item extends object> implements Listed<Item> {
  length = 0;
  readonly #fields: NumberField<Item>[];
  /** A row is the fields, and then the number of its rest. */
  readonly #chunks: Float64Array[] = [];
  readonly #rests: Item[] = [];
  readonly #restNumbers = new Map<string, number>();

  constructor(...fields: NumberField<Item>[]) {
    this.#fields = fields;
  }

  push(item: Item): void {
    const rest = { ...item };
    for (const field of this.#fields) rest[field] = 0 as never;
    const restNumber = this.#restNumbers.getOrInsertComputed(JSON.stringify(rest), () => this.#rests.push(rest) - 1);
    const row = [...this.#fields.map((field) => item[field] as number), restNumber];
    const place = this.length++ % CHUNK_ROWS;
    if (place === 0) this.#chunks.push(new Float64Array(CHUNK_ROWS * row.length));
    this.#chunks.at(-1)?.set(row, place * row.length);
  }

  #rowNumbers(): Uint32Array {
    return new Uint32Array(this.length).map((_, row) => row);
  }

  #cell(row: number, column: number): number {
    const chunk = this.#chunks[Math.floor(row / CHUNK_ROWS)];
    return chunk?.[(row % CHUNK_ROWS) * (this.#fields.length + 1) + column] as number;
  }

  *#items(rows: Iterable<number>): Generator<Item> {
    for (const row of rows) {
      const item = { ...this.#rests[this.#cell(row, this.#fields.length)] } as Item;
      this.#fields.forEach((field, column) => {
        item[field] = this.#cell(row, column) as never;
      });
      yield item;
    }
  }

  [Symbol.iterator](): Generator<Item> {
    return this.#items(this.#rowNumbers());
  }

  /** The items so far by one field, and where that is equal by another. */
  sortedBy(field: NumberField<Item>, then: NumberField<Item>, direction: Direction): Listed<Item> {
    const [first, second] = [this.#fields.indexOf(field), this.#fields.indexOf(then)];
    const rows = this.#rowNumbers();
    rows.sort((a, b) => this.#cell(a, first) - this.#cell(b, first) || this.#cell(a, second) - this.#cell(b, second));
    if (direction === "falling") rows.reverse();
    return { length: rows.length, [Symbol.iterator]: () => this.#items(rows) };
  }
}
