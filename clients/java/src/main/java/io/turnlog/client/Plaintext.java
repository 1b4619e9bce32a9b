package io.turnlog.client;

import java.util.regex.Pattern;

/** Where a token may go without TLS. */
final class Plaintext {
  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])";
  private static final Pattern THIS_MACHINE =
      Pattern.compile(
          "(dns:///)?(localhost|127(\\." + OCTET + "){3}|0\\.0\\.0\\.0|\\[::1?]):[0-9]+",
          Pattern.CASE_INSENSITIVE);

  private Plaintext() {}

  static boolean isAllowedByEnvironment() {
    var setting = System.getenv("TURNLOG_ALLOW_PLAINTEXT");
    return setting != null && setting.strip().matches("(?i)1|true|yes|on");
  }

  /** By the spelling alone. No name is looked up. */
  static boolean isThisMachine(String server) {
    return THIS_MACHINE.matcher(server).matches();
  }
}
