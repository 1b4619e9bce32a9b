// Times and lengths of time. As numbers, they are in milliseconds.

import { locale } from "./words";

export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400].map((seconds) => 1000 * seconds);

/** Of a Timestamp or a Duration. 0 if it is unset. */
export const millis = (time?: { seconds: bigint; nanos: number }) =>
  time ? 1000 * Number(time.seconds) + Math.floor(time.nanos / 1e6) : 0;

/** As a Timestamp or a Duration, in whole seconds. */
export const inSeconds = (time: number) => ({ seconds: BigInt(Math.floor(time / 1000)) });

export const sleep = (time: number) => new Promise<void>((resolve) => setTimeout(resolve, time));

export const amount = (count: number, unit: string, unitDisplay: "long" | "short" = "long") =>
  count.toLocaleString(locale, { style: "unit", unit, unitDisplay });

export function lengthOfTime(time: number): string {
  const seconds = Math.ceil(time / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const days = amount(Math.floor(hours / 24), "day");
  if (hours >= 48) return hours % 24 ? `${days} ${amount(hours % 24, "hour", "short")}` : days;
  if (hours) return `${amount(hours, "hour", "short")} ${amount(minutes, "minute", "short")}`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

/** A long time names its zone. */
export const when = (time: number, timeStyle: "short" | "long" = "short") =>
  new Date(time).toLocaleString(locale === "en" ? undefined : locale, { dateStyle: "medium", timeStyle });
