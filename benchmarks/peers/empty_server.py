"""A baseline: a gRPC call that does nothing, on the same grpc.aio and uvloop as turnlog."""

import grpc
import uvloop


async def nothing(request: bytes, context: object) -> bytes:
    return b""


async def main() -> None:
    server = grpc.aio.server()
    handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
        "Submit": grpc.unary_unary_rpc_method_handler(nothing)
    }
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("turnlog.v1.MatchService", handlers)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print("port", port, flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(main())
