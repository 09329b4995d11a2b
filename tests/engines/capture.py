"""Records the traffic between test hosts, all of which passes the bridge in `head`."""

import base64
import contextlib
import ctypes
import os
import socket
import struct
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

CLONE_NEWNET = 0x40000000
ETH_P_ALL, ARPHRD_LOOPBACK = 3, 772
SO_RCVBUFFORCE, SOL_PACKET, PACKET_STATISTICS = 33, 263, 6


def socket_on(host, *arguments):
    """A socket in a test host's network. It is made on a thread that then ends, since that thread moves there."""

    def make():
        with open(host.network_file) as network:
            if ctypes.CDLL(None, use_errno=True).setns(network.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return socket.socket(*arguments)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(make).result()


def spellings(data):
    """The bytes as they are, in hexadecimal, and in base64 at each alignment."""
    return [data, data.hex().encode(), *(base64.b64encode(data[skipped:])[:-4] for skipped in range(3))]


class Capture:
    """Records for the length of a `with`. Afterwards, `data in capture` looks for bytes in what was sent."""

    def __init__(self, hosts):
        self._head = hosts.head
        self._segments = defaultdict(dict)  # By the ends of a TCP stream, and then by sequence number.
        self._other_frames = []

    def __enter__(self):
        self._socket = socket_on(self._head, socket.AF_PACKET, socket.SOCK_RAW, socket.htons(ETH_P_ALL))
        self._socket.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 256 << 20)  # Nothing is read until the end.
        return self

    def __exit__(self, *_):
        with self._socket:
            _, dropped = struct.unpack("II", self._socket.getsockopt(SOL_PACKET, PACKET_STATISTICS, 8))
            with contextlib.suppress(BlockingIOError):
                while True:
                    frame, (_, _, _, hardware, _) = self._socket.recvfrom(1 << 17, socket.MSG_DONTWAIT)
                    if hardware != ARPHRD_LOOPBACK:
                        self._add(frame)
        if dropped:
            raise AssertionError(f"the capture missed {dropped} packets")

    def __contains__(self, data):
        streams = [b"".join(segments.values()) for segments in self._segments.values()]
        return any(spelling in sent for spelling in spellings(data) for sent in streams + self._other_frames)

    def bytes_between(self, source, destination):
        ends = socket.inet_aton(source.address) + socket.inet_aton(destination.address)
        return sum(len(data) for key, stream in self._segments.items() if key[:8] == ends for data in stream.values())

    def _add(self, frame):
        packet = frame[14:]
        if frame[12:14] != b"\x08\x00" or packet[9] != socket.IPPROTO_TCP:
            self._other_frames.append(frame)
            return
        segment = packet[4 * (packet[0] & 15) :]
        # A frame is seen on each interface that it crosses.
        if data := segment[4 * (segment[12] >> 4) :]:
            stream, number = self._segments[packet[12:20] + segment[:4]], segment[4:8]
            stream[number] = max(data, stream.get(number, b""), key=len)
