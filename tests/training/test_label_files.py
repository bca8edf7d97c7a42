"""A team's labels, in the layouts that labelling tools export."""

import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from pipeline_lib.errors import MediaError
from pipeline_lib.raster import decode, pixel_box
from pipeline_lib.records import Kind
from pipeline_lib.training.label_files import read_labelled
from pipeline_lib.training.samples import Label, Sample, write_samples

BOX = pytest.approx((0.1, 0.2, 0.4, 0.6))
ROW = "1 0.25 0.4 0.3 0.4"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def picture(path, orientation=1):
    """200 by 100 as stored, and black in `BOX`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image, exif = Image.new("RGB", (200, 100), "white"), Image.Exif()
    image.paste("black", (20, 20, 80, 60))
    exif[ExifTags.Base.Orientation] = orientation
    image.save(path, exif=exif)


def coco(name="a.jpg", size=(200, 100), category="Picture", info=None, **annotation):
    return json.dumps(
        {
            "info": info,
            "images": [{"id": 7, "file_name": name, "width": size[0], "height": size[1]}],
            "categories": [{"id": 0, "name": "never used"}, {"id": 1, "name": category}],
            "annotations": [{"image_id": 7, "category_id": 1, "bbox": [20, 20, 60, 40]} | annotation],
        }
    )


@pytest.mark.parametrize(
    ("file", "name", "image", "author"),
    [
        ("labels.json", "optics_03.jpg", "optics_03.jpg", "optics"),
        ("annotations/instances_default.json", "optics/1.jpg", "images/default/optics/1.jpg", "optics"),
        ("result.json", "images\\cb0618f6-optics-2.png", "images/cb0618f6-optics-2.png", "optics"),
        ("result.json", "../../media/upload/4/optics2.png", "images/optics2.png", "optics"),
        ("labels.json", "u\u0308bung_1.jpg", "\xfcbung_1.jpg", "\xfcbung"),
        ("valid/_annotations.coco.json", "optics-2_jpg.rf.0a1b.jpg", "valid/optics-2_jpg.rf.0a1b.jpg", "optics"),
    ],
)
def test_coco_layouts(tmp_path, file, name, image, author):
    picture(tmp_path / image)
    put(tmp_path / file, "\ufeff" + coco(name))
    for path in (tmp_path, tmp_path / file):
        (sample,) = read_labelled(path)
        assert (sample.author, sample.lines, sample.labels) == (author, None, (Label(Kind.FIGURE, BOX),))


def test_coco_polygon(tmp_path):
    picture(tmp_path / "a.jpg")
    (sample,) = read_labelled(put(tmp_path / "a.json", coco(bbox=[], segmentation=[[20, 20, 80, 30, 50, 60]])))
    assert sample.labels[0].box == BOX


@pytest.mark.parametrize(
    ("orientation", "fields"),
    [
        *((orientation, {}) for orientation in (5, 6, 7, 8)),
        (6, {"size": (100, 200), "bbox": [40, 20, 40, 60]}),
        (6, {"info": {"contributor": "Label Studio"}, "bbox": [80, 10, 80, 30]}),
    ],
)
def test_boxes_land_on_the_upright_picture(tmp_path, orientation, fields):
    picture(tmp_path / "a.jpg", orientation)
    (sample,) = read_labelled(put(tmp_path / "a.json", coco(**fields)))
    pixels = decode(sample.jpeg)
    x0, y0, x1, y1 = pixel_box(sample.labels[0].box, pixels.shape)
    assert pixels.shape[:2] == (200, 100)
    assert np.mean(pixels[y0:y1, x0:x1]) < 20


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (coco(category="dog"), "'dog' is unknown; the nearest is 'logo', and the accepted classes are title"),
        (coco("b.jpg"), "b.jpg is missing"),
        (coco("../outside.jpg"), "leads outside the folder"),
        (coco("link.jpg"), "leads outside the folder"),
        (coco(bbox=[150, 20, 60, 40]), "outside its picture"),
        (coco(bbox=[20, 20, 0, 40]), "no area"),
        (coco(bbox=[20, 20]), "wrong form"),
        (coco(size=(0, 0)), "wrong form"),
        (coco(size=(100, 200)), "picture's shape"),
        (coco(category_id=5), "category_id 5"),
        (coco()[:-9], "not valid JSON"),
        ("[]", "'images' is missing"),
    ],
)
def test_coco_refusals(tmp_path, text, cause):
    picture(tmp_path / "outside.jpg")
    picture(tmp_path / "set/a.jpg")
    (tmp_path / "set/link.jpg").symlink_to(tmp_path / "outside.jpg")
    with pytest.raises(MediaError, match=rf"labels\.json.*{cause}"):
        read_labelled(put(tmp_path / "set/labels.json", text).parent)


@pytest.mark.parametrize(
    ("class_list", "names", "images", "labels"),
    [
        ("data.yaml", "path: ../elsewhere\nnames:\n  0: dog\n  1: List_Item", "images/train", "labels/train"),
        ("data.yaml", "names: [dog, list-item]", "valid/images", "valid/labels"),
        ("classes.txt", "\ufeffdog\r\nList item\r\n", "images", "labels"),
        ("obj.names", "dog\ncaption\n", "obj_train_data", "obj_train_data"),
    ],
)
def test_yolo_layouts(tmp_path, class_list, names, images, labels):
    put(tmp_path / class_list, names)
    put(tmp_path / "train.txt", "images/optics.v1_1.jpg")
    for number in (1, 2, 3):
        picture(tmp_path / images / f"optics.v1_{number}.jpg")
    put(tmp_path / labels / "optics.v1_1.txt", f"\ufeff{ROW}\r\n\r\n1 0.1 0.2 0.4 0.3 0.2 0.6\r\n")
    put(tmp_path / labels / "optics.v1_2.txt", "")
    put(tmp_path / labels / "._optics.v1_2.txt", "an archiver's litter")
    full, empty = read_labelled(tmp_path)
    assert (full.author, full.labels, empty.labels) == ("optics.v1", (Label(Kind.TEXT, BOX),) * 2, ())


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("labels/a.txt", "0 0.5 0.5 0.1 0.1", "line 1: the class 'dog' is unknown"),
        ("labels/a.txt", "2 0.5 0.5 0.1 0.1", "class number 2"),
        ("labels/a.txt", f"{ROW}\n1 50 40 60 40", "line 2: a box lies outside"),
        ("labels/a.txt", "1 0.5 0.5 0.1", "expected a class number"),
        ("labels/a.txt", "1 0.5 nan 0.1 0.1", "expected a class number"),
        ("labels/b.txt", ROW, "image is missing"),
        ("images/a.jpg", "no picture", "not an image"),
        ("data.yaml", "names: [", "not valid YAML"),
        ("data.yaml", "nc: 2", "no list of class names"),
    ],
)
def test_yolo_refusals(tmp_path, file, text, cause):
    picture(tmp_path / "images/a.jpg")
    put(tmp_path / "data.yaml", "names: [dog, text]")
    put(tmp_path / "labels/a.txt", ROW)
    put(tmp_path / file, text)
    with pytest.raises(MediaError, match=f"{file}.*{cause}"):
        read_labelled(tmp_path)


def test_parquet_gives_its_labelled_pages(tmp_path):
    labelled = Sample("a", "optics", b"jpeg", (Label(Kind.TEXT, (0, 0, 1, 1), True),))
    write_samples(tmp_path / "set.parquet", [labelled, Sample("b", "optics", b"jpeg")])
    assert read_labelled(tmp_path / "set.parquet") == [labelled]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("bad.parquet", "damaged"), ("absent", "No such file"), ("", "expected a COCO"), ("yolo", "no labelled pages")],
)
def test_what_holds_no_labels_is_refused(tmp_path, name, cause):
    put(tmp_path / "bad.parquet", "text")
    put(tmp_path / "yolo/classes.txt", "text")
    with pytest.raises(MediaError, match=cause):
        read_labelled(tmp_path / name)
