const THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Throws if a token that is sent to this URL would cross a network unencrypted. */
export function requireSafeForTokens(url: string, advice: string): void {
  const { protocol, hostname, host } = new URL(url);
  if (protocol === "https:" || THIS_MACHINE.test(hostname)) return;
  throw new TypeError(
    `${host} is another machine, so the token would cross the network unencrypted. ${advice} if you trust the network.`,
  );
}
