// Messages in protobuf's JSON, in which forms are filled in.

import {
  create,
  createFileRegistry,
  type DescMessage,
  fromBinary,
  fromJson,
  type JsonValue,
  type MessageInitShape,
  type MessageShape,
  type Registry,
  toJson,
} from "@bufbuild/protobuf";
import { protoCamelCase } from "@bufbuild/protobuf/reflect";
import { type DescriptorProto, FileDescriptorSetSchema, type Value, ValueSchema } from "@bufbuild/protobuf/wkt";
import type { Game } from "./gen/turnlog/v1/catalog_service_pb.js";

export type { JsonValue };

/** A form's `firstValue`, or a choice's `value`. */
export const jsonIn = (value: Value | undefined): JsonValue => (value ? toJson(ValueSchema, value) : null);

/** Writes and reads messages that hold a game's own, a plug-in's too. */
export class GameJson {
  readonly #registry: Registry;

  /** `game` is from `getGame`. */
  constructor(game: Game) {
    const files = fromBinary(FileDescriptorSetSchema, game.descriptors);
    for (const file of files.file) file.messageType.forEach(giveJsonNames);
    this.#registry = createFileRegistry(files);
  }

  write<D extends DescMessage>(schema: D, init: MessageInitShape<D>): JsonValue {
    return toJson(schema, create(schema, init), { registry: this.#registry });
  }

  read<D extends DescMessage>(schema: D, json: JsonValue): MessageShape<D> {
    return fromJson(schema, json, { registry: this.#registry });
  }
}

/** Generated code leaves out those that follow from the fields' names. */
function giveJsonNames(message: DescriptorProto): void {
  for (const field of message.field) field.jsonName ||= protoCamelCase(field.name);
  message.nestedType.forEach(giveJsonNames);
}
