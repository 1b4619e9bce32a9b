package io.turnlog.client;

import com.google.protobuf.Any;
import com.google.protobuf.Message;
import io.turnlog.v1.Command;

/** Makes a request's command. */
public final class Commands {
  private Commands() {}

  /** Of a game's own message, such as a Roll, or of a Resign. */
  public static Command of(Message message) {
    for (var field : Command.getDescriptor().getFields()) {
      if (field.getContainingOneof() != null && field.getMessageType() == message.getDescriptorForType()) {
        return Command.newBuilder().setField(field, message).build();
      }
    }
    return Command.newBuilder().setPlugin(Any.pack(message)).build();
  }
}
