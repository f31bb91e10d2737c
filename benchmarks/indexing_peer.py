"""The usual way to index a video: PySceneDetect, then transformers on each keyframe.

python -m benchmarks.indexing_peer MODEL_FOLDER VIDEO SECONDS...
"""

import sys

import cv2
import torch
from scenedetect import AdaptiveDetector, detect
from transformers import AutoImageProcessor, SiglipVisionModel

BATCH = 8

folder, path, *times = sys.argv[1:]
capture, pictures = cv2.VideoCapture(path), []
processor = AutoImageProcessor.from_pretrained(folder)
model = SiglipVisionModel.from_pretrained(folder)
detect(path, AdaptiveDetector())
for time in times:
    capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * float(time))
    picture = cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB)
    pictures.append(processor(images=picture, return_tensors="pt").pixel_values)
with torch.inference_mode():
    embeddings = [model(batch).pooler_output for batch in torch.cat(pictures).split(BATCH)]
print(sum(map(len, embeddings)))
