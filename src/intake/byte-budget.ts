/** One request's share of its source's budget. */
export interface Share {
  /** Counts bytes that have arrived. If that reaches the bound, it gives a promise to wait on before reading more. */
  add(bytes: number, boundBytes: number): Promise<void> | undefined;
  /** Whether it is waiting for room rather than for its sender. */
  readonly isPaused: boolean;
  /** The oldest request of a source is never paused. */
  readonly isOldest: boolean;
  release(): void;
}

interface Holder {
  bytes: number;
  boundBytes: number;
  resume?: () => void;
}

/**
 * Bounds the bytes of one source's bodies that are in memory. Bytes count as they arrive, so declaring a length
 * reserves nothing. The oldest request never pauses: otherwise many half-read bodies could all wait for each other.
 */
export function createByteBudget(): () => Share {
  const holders = new Set<Holder>();
  let totalBytes = 0;

  function resumeWaiting(): void {
    let isOldest = true;
    for (const holder of holders) {
      if (isOldest || totalBytes < holder.boundBytes) {
        holder.resume?.();
        holder.resume = undefined;
      }
      isOldest = false;
    }
  }

  return () => {
    const holder: Holder = { bytes: 0, boundBytes: 0 };
    holders.add(holder);
    const isOldest = () => holders.values().next().value === holder;
    return {
      add(bytes, boundBytes) {
        holder.bytes += bytes;
        holder.boundBytes = boundBytes;
        totalBytes += bytes;
        if (totalBytes < boundBytes || isOldest()) return undefined;
        return new Promise((resolve) => {
          holder.resume = resolve;
        });
      },
      get isPaused() {
        return holder.resume !== undefined;
      },
      get isOldest() {
        return isOldest();
      },
      release() {
        holders.delete(holder);
        // One that was paused at its deadline must wake to let go of its stream.
        holder.resume?.();
        totalBytes -= holder.bytes;
        resumeWaiting();
      },
    };
  };
}
