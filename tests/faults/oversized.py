"""A real file just past each stated limit, and some far past it. All are small on the disk."""

import struct
import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from PIL import Image
from pptx.util import Inches

from pipeline_lib.media import limits
from pipeline_lib.media.container import MAX_HOURS
from tests.media.decks import new_deck, opendocument
from tests.video import films

SIDE = 11_000
"""Of a square that has just too many pixels."""


def sparse(size):
    def make(path):
        with path.open("wb") as file:
            file.truncate(size)

    return make


def pdf(pages=1, content=b"", picture=b"null"):
    """The pages share all that they show. PDFium finds the objects without a table of their places."""
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Contents 3 0 R/Resources 4 0 R>>"
    kids = b" ".join(b"%d 0 R" % (6 + number) for number in range(pages))
    objects = (
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, kids),
        _stream(b"", content),
        b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</I 5 0 R>>>>",
        picture,
        *[page] * pages,
    )
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n"


def _stream(fields, data):
    packed = zlib.compress(data, 1)
    return b"<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (fields, len(packed), packed)


def pdf_with_picture():
    fields = b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 1" % (SIDE, SIDE)
    return pdf(content=b"600 0 0 600 0 0 cm /I Do", picture=_stream(fields, bytes(SIDE * SIDE // 8)))


def pdf_with_characters(count):
    lines = (b"(%06d%s) '" % (number, b"abcdefg " * 62) for number in range(count // 500 + 1))
    return pdf(content=b"BT /F 1 Tf 1.2 TL 10 590 Td %s ET" % b" ".join(lines))


def png(side):
    """Only its header is of that size, which is all that should be read."""
    output = BytesIO()
    Image.new("1", (8, 8)).save(output, "PNG")
    data = bytearray(output.getvalue())
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return bytes(data)


def tiff(pages):
    """Its pages share one pixel."""
    tags = ((256, 1), (257, 1), (258, 8), (262, 1), (273, 8), (279, 1))
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags)
    places = [10 + number * (len(directory) + 4) for number in range(pages)]
    return b"II*\0" + struct.pack("<IH", 10, 0) + b"".join(directory + struct.pack("<I", at) for at in (*places[1:], 0))


def deck_with_slides(path):
    """It lists one slide again and again."""
    made = new_deck("Walrus")
    listing = made.element.sldIdLst
    listing.extend(listing[0].__copy__() for _ in range(limits.MAX_PAGES * 10))
    made.save(path)


def deck_with_picture(path):
    made = new_deck("Walrus")
    picture = made.slides[0].shapes.add_picture(BytesIO(png(8)), 0, 0, Inches(4))
    made.slides[0].part.related_part(picture._element.blip_rId).blob = png(SIDE)
    made.save(path)


def archive(names, stated_size=0):
    """A zip file is read no further than its directory says, so the stated sizes are the ones that count."""

    def make(path):
        with ZipFile(path, "w", ZIP_DEFLATED) as zipped:
            for name in names:
                zipped.mkdir(name) if not stated_size else zipped.writestr(name, b"")
                zipped.filelist[-1].file_size = stated_size

    return make


def long_recording(path):
    films.write(path, [(seconds, np.zeros((64, 64, 3), np.uint8)) for seconds in (0, 3600 * (MAX_HOURS + 1))])


def large_frames(path):
    """An AVI file of one JPEG, both of which state a size that it has not."""
    films.write(path, [(0, np.zeros((272, 304, 3), np.uint8))], codec="mjpeg", pixels="yuvj420p")
    data = path.read_bytes().replace(struct.pack("<II", 304, 272), struct.pack("<II", 8200, 8200))
    path.write_bytes(data.replace(struct.pack(">HH", 272, 304), struct.pack(">HH", 8200, 8200)))


def _of(make, *arguments):
    return lambda path: path.write_bytes(make(*arguments))


FILES = {
    "bytes.pdf": (sparse(limits.MAX_DOCUMENT_BYTES + 1), "4,096 MiB"),
    "bytes.pptx": (sparse(limits.MAX_DOCUMENT_BYTES * 50), "4,096 MiB"),
    "bytes.png": (sparse(limits.MAX_IMAGE_BYTES + 1), "1,024 MiB"),
    "bytes.vtt": (sparse(limits.MAX_CAPTION_BYTES + 1), "32 MiB"),
    "pages.pdf": (_of(pdf, limits.MAX_PAGES + 1), "10,000"),
    "pages.tif": (_of(tiff, limits.MAX_PAGES + 1), "10,000"),
    "pages.pptx": (deck_with_slides, "10,000"),
    "pages.odp": (_of(opendocument, "presentation", "<draw:page/>" * (limits.MAX_PAGES + 1)), "10,000"),
    "pixels.png": (_of(png, SIDE), "120,000,000"),
    "more pixels.png": (_of(png, 100 * SIDE), "120,000,000"),
    "pixels.pdf": (_of(pdf_with_picture), "120,000,000"),
    "pixels.pptx": (deck_with_picture, "120,000,000"),
    "characters.pdf": (_of(pdf_with_characters, limits.MAX_PAGE_CHARACTERS), "200,000"),
    "parts.docx": (archive(map(str, range(limits.MAX_PARTS + 1))), "100,000"),
    "unpacked.pptx": (archive(["film.bin", "inner.zip", "a.emf"], limits.MAX_UNPACKED_BYTES // 3 + 1), "8,192 MiB"),
    "markup.odt": (archive(["content.xml"], limits.MAX_MARKUP_BYTES + 1), "256 MiB"),
    "hours.mkv": (long_recording, "limit of 48"),
    "frames.avi": (large_frames, "8200x8200"),
    "closed/course.toml": (sparse(10**11), "1,000,000 bytes"),
}
"""Each with the limit, as its refusal must state it."""
