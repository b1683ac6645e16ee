"""What a container engine's network does: answers for names, and publishes ports."""

import argparse
import asyncio
import contextlib
import socket
import struct
import sys


class Names(asyncio.DatagramProtocol):
    """A DNS server that knows only IPv4 addresses."""

    def __init__(self, records):
        self.records = [record.split("=") for record in records]

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, query, sender):
        labels, at = [], 12
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode().lower())
            at += 1 + length
        known = [address for name, address in self.records if name == ".".join(labels)]
        answers = known if query[at + 1 : at + 3] == b"\0\1" else []
        header = struct.pack(">5H", 0x8580 if known else 0x8583, 1, len(answers), 0, 0)
        record = struct.pack(">3HIH", 0xC00C, 1, 1, 1, 4)
        body = b"".join(record + socket.inet_aton(address) for address in answers)
        self.transport.sendto(query[:2] + header + query[12 : at + 5] + body, sender)


async def publish(rule, cuts):
    """Each of `cuts` is what happens to a connection once 20 MB have come back over it."""
    here, there = (address.split(":") for address in rule.split("="))

    async def pump(reader, writer, cuts):
        sent = 0
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                if cuts and (sent := sent + len(data)) > 20e6:
                    print(cut := cuts.pop(0), file=sys.stderr)
                    await asyncio.sleep(3600 if cut == "silence" else 0)
                    break
                writer.write(data)
                await writer.drain()

    async def serve(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            back, onward = await asyncio.open_connection(*there)
            await asyncio.gather(pump(reader, onward, []), pump(back, writer, cuts))

    return await asyncio.start_server(serve, *here)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--name", "--publish", "--cut"):
        parser.add_argument(option, action="append", default=[])
    arguments = parser.parse_args()
    servers = [await publish(rule, arguments.cut) for rule in arguments.publish]
    await asyncio.get_running_loop().create_datagram_endpoint(
        lambda: Names(arguments.name), ("10.77.0.1", 53)
    )
    print("ready", file=sys.stderr)
    await asyncio.gather(*(server.serve_forever() for server in servers))


if __name__ == "__main__":
    asyncio.run(main())
