# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up kernel modules: ELF files with a real module's tables and no code."""
import gzip
import lzma
import struct
import zlib
from dataclasses import dataclass, field

PROGBITS, SYMTAB, STRTAB = 1, 2, 3
GLOBAL = 0x10
CRC_SECTION = 3


def crc(symbol):
    return zlib.crc32(symbol.encode())


def crcs(*symbols):
    return {symbol: crc(symbol) for symbol in symbols}


def zstd(data):
    """A frame of one block that is stored as it is, since Python has no zstd."""
    return (struct.pack("<IBI", 0xfd2fb528, 0xa0, len(data))
            + (len(data) << 3 | 1).to_bytes(3, "little") + data)


PACKERS = {"ko": bytes, "gz": gzip.compress, "zst": zstd,
           "xz": lambda data: lzma.compress(data, check=lzma.CHECK_CRC32, preset=0)}


def elf(sections):
    """`sections` are (name, type, content). The table of their names comes last."""
    names = b"\0" + b"".join(name.encode() + b"\0" for name, _, _ in sections) + b".shstrtab\0"
    body, headers = b"", bytes(64)
    for name, kind, content in [*sections, (".shstrtab", STRTAB, names)]:
        headers += struct.pack("<IIQQQQIIQQ", names.index(b"\0%s\0" % name.encode()) + 1, kind, 0,
                               0, 64 + len(body), len(content), 0, 0, 1, 0)
        body += content + bytes(-len(content) % 8)
    count = len(sections) + 2
    return struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 1, 62, 1, 0, 0, 64 + len(body), 0,
                       64, 0, 0, 64, count, count - 1) + body + headers


@dataclass
class Module:
    path: str
    info: dict
    imports: dict = field(default_factory=dict)  # symbol: CRC
    exports: dict = field(default_factory=dict)
    firmware: list = field(default_factory=list)
    needs: list = field(default_factory=list)

    @property
    def name(self):
        return self.path.rpartition("/")[2].partition(".")[0].replace("-", "_")

    def content(self):
        info = [*self.info.items(), *(("firmware", name) for name in self.firmware)]
        strings, symbols = b"\0", bytes(24)
        for name, section, value in [
                *((name, 0, 0) for name in self.imports if name != "module_layout"),
                *((f"__crc_{name}", CRC_SECTION, 4 * n) for n, name in enumerate(self.exports))]:
            symbols += struct.pack("<IBBHQQ", len(strings), GLOBAL, 0, section, value, 0)
            strings += name.encode() + b"\0"
        return PACKERS[self.path.rpartition(".")[2]](elf([
            (".modinfo", PROGBITS, "".join(f"{key}={value}\0" for key, value in info).encode()),
            ("__versions", PROGBITS, b"".join(struct.pack("<Q56s", value, name.encode())
                                              for name, value in self.imports.items())),
            ("__kcrctab", PROGBITS, struct.pack(f"<{len(self.exports)}I", *self.exports.values())),
            (".symtab", SYMTAB, symbols), (".strtab", STRTAB, strings)]))
