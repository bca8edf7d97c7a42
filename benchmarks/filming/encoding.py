"""Writes drawn frames as the kinds of stream that recorders make."""

import av
import cv2

ENCODINGS = {
    # x264 as live recorders set it: B-frames, one reference, and a key frame every 250 frames or at a scene change.
    "default": {"crf": "23"},
    # x264 as editors and FFmpeg set it: three references, and B-frames that others refer to.
    "medium": {"crf": "23", "preset": "medium"},
    # Meeting software: no B-frames, and key frames by the clock alone.
    "meeting": {"crf": "23", "x264-params": "bframes=0:keyint=300:scenecut=0"},
    # A capture appliance: a constant bitrate, padded, with a key frame every two seconds.
    "cbr": {"x264-params": "nal-hrd=cbr:bitrate=3000:vbv-maxrate=3000:vbv-bufsize=3000:keyint=60:scenecut=0"},
    # The same with ten seconds between key frames, so that neither they nor the sizes give a short slide away.
    "cbr-long": {"x264-params": "nal-hrd=cbr:bitrate=3000:vbv-maxrate=3000:vbv-bufsize=300:keyint=300:scenecut=0"},
    "intra": {"crf": "28", "x264-params": "keyint=1"},
}
VP9 = {"crf": "32", "b": "0", "deadline": "realtime", "cpu-used": "8", "g": "150"}
"""The encoding "vp9": a browser's recorder, in WebM."""
THRIFTY = {
    # A screen recorder: a frame only when the picture changes, or after `LONGEST_GAP`.
    "recorder": {"crf": "23", "preset": "ultrafast", "x264-params": "bframes=0:keyint=30"},
    # A camera at a few frames a second.
    "lapse": {"crf": "27", "preset": "ultrafast", "x264-params": "bframes=0:keyint=30"},
}
"""Quick to write, for lectures of an hour. No speed is measured on them."""
LONGEST_GAP = 2


def record(path, draw, seconds, encoding="default", rate=30):
    """Encode ``draw(time)`` as VP9 or H.264."""
    with av.open(str(path), "w") as container:
        if encoding == "vp9":
            stream = container.add_stream("libvpx-vp9", rate, VP9)
        else:
            stream = container.add_stream("libx264", rate, {"preset": "veryfast", **(ENCODINGS | THRIFTY)[encoding]})
        stream.height, stream.width = draw(0).shape[:2]
        stream.thread_count = 1  # so that a film is the same on every machine
        stream.codec_context.colorspace = 6  # BT.601, which is how OpenCV converts
        count, last, due = round(seconds * rate), None, 0
        for number in range(count):
            picture = draw(number / rate)
            if encoding == "recorder" and picture is last and number < min(due, count - 1):
                continue
            last, due = picture, number + LONGEST_GAP * rate
            frame = av.VideoFrame.from_numpy_buffer(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), format="yuv420p")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
