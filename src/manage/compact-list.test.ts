import { expect, test } from "bun:test";
import { CompactList, only } from "./compact-list.ts";

test("a compact list gives back its items, past a chunk's end and past 2^32, as they came or in order", () => {
  const items = Array.from({ length: 5000 }, (_, index) => ({
    id: 2 ** 52 - index,
    place: (index * 7919) % 1000,
    targets: [{ name: `to-${index % 3}` }],
  }));
  const list = new CompactList<(typeof items)[0]>("id", "place");
  for (const item of items) list.push(item);
  const rising = items.toSorted((a, b) => a.place - b.place || a.id - b.id);

  expect([...list]).toEqual(items);
  expect([...list.sortedBy("place", "id", "rising")]).toEqual(rising);
  expect([...list.sortedBy("place", "id", "falling")]).toEqual(rising.toReversed());
  const firsts = only(list, ({ place }) => place === 0);
  expect([firsts.length, [...firsts], [...firsts]]).toEqual([5, ...Array(2).fill(items.filter(({ place }) => !place))]);
});
