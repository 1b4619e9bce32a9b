// A match's options and clock, in words.

import { FormFieldKind, type Game, GameJson, jsonIn, type Match, OptionsSchema } from "@turnlog/client/browser";
import { choiceOf, valueAt } from "./forms";
import { lengthOfTime, millis } from "./time";
import { listing, say } from "./words";

/** Each option's label and value, and whether that is the default. */
export function optionsOf({ terms }: Match, game: Game): [string, string, boolean][] {
  const options = new GameJson(game).write(OptionsSchema, terms?.options ?? {});
  return game.optionsForm.map((field) => {
    const value = valueAt(options, field.path) ?? jsonIn(field.firstValue);
    const choice = field.kind === FormFieldKind.NUMBER ? undefined : choiceOf(field, value);
    return [field.label, choice?.label ?? String(value), String(value) === String(jsonIn(field.firstValue))];
  });
}

/** Empty if it has none. */
export function clockOf({ terms }: Match): string {
  const { perDecision, perTurn, bank, increment, vacation } = terms?.clock ?? {};
  const length = (duration: typeof bank) => ({ time: lengthOfTime(millis(duration)) });
  const parts = [
    millis(perDecision) && say("{time} a move", length(perDecision)),
    millis(perTurn) && say("{time} a turn", length(perTurn)),
    millis(bank) && say("a bank of {time}", length(bank)),
    millis(increment) && say("an increment of {time}", length(increment)),
    millis(vacation) && say("a vacation of {time}", length(vacation)),
  ];
  return listing(parts.filter((part) => part !== 0));
}
