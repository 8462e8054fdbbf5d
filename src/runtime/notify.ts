// systemd listens on a Unix datagram socket, which only the C library can reach from both runtimes. Its own
// `systemd-notify` would do, but before version 246 that can end too soon for its message to be believed.
import { isDeno } from "./host.ts";

interface Libc {
  socket(family: number, type: number, protocol: number): number;
  sendto(fd: number, data: Uint8Array, bytes: number, flags: number, address: Uint8Array, addressBytes: number): number;
  close(fd: number): number;
}

declare const Deno: { dlopen(path: string, symbols: object): { symbols: Libc } };

const AF_UNIX = 1;
const SOCK_DGRAM = 2;

async function loadLibc(): Promise<Libc> {
  // Each runtime has its own words for a signature.
  const takes = (...args: string[]) => ({ args, returns: "i32", parameters: args, result: "i32" });
  const dlopen = isDeno ? Deno.dlopen : ((await import("bun:ffi")).dlopen as unknown as typeof Deno.dlopen);
  return dlopen("libc.so.6", {
    socket: takes("i32", "i32", "i32"),
    sendto: takes("i32", "buffer", "usize", "i32", "buffer", "u32"),
    close: takes("i32"),
  }).symbols;
}

async function send(path: string, text: string): Promise<boolean> {
  const libc = await loadLibc();
  // The family's two bytes, and then the path, in which a leading @ stands for the abstract namespace.
  const address = Buffer.concat([
    new Uint8Array(Uint16Array.of(AF_UNIX).buffer),
    Buffer.from(path.replace(/^@/, "\0")),
  ]);
  const message = Buffer.from(text);
  const fd = libc.socket(AF_UNIX, SOCK_DGRAM, 0);
  const sent = libc.sendto(fd, message, message.length, 0, address, address.length);
  libc.close(fd);
  return sent === message.length;
}

/** Tells systemd, if that is waiting to hear it, that the service has started. */
export async function notifyReady(): Promise<void> {
  const path = process.env.NOTIFY_SOCKET;
  if (!path || process.platform !== "linux") return;
  if (await send(path, "READY=1").catch(() => false)) return;
  // No reason to stop serving, and the variable may be left over from another service.
  console.error(
    `Cannot tell systemd at ${path} that hookspool is ready, so \`systemctl start\` may go on waiting.`,
    "Check that no drop-in of the unit hides that socket or forbids AF_UNIX.",
  );
}
