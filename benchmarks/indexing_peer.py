"""The usual way to index a video: PySceneDetect, then transformers on each shot's middle frame."""

import sys

import cv2
import torch
from scenedetect import AdaptiveDetector, detect
from transformers import AutoImageProcessor, SiglipVisionModel

MODEL = "google/siglip2-base-patch16-224"
BATCH = 8

path = sys.argv[1]
capture, pictures = cv2.VideoCapture(path), []
processor = AutoImageProcessor.from_pretrained(MODEL, local_files_only=True)
model = SiglipVisionModel.from_pretrained(MODEL, local_files_only=True)
for start, end in detect(path, AdaptiveDetector(), start_in_scene=True):
    capture.set(cv2.CAP_PROP_POS_FRAMES, (start.frame_num + end.frame_num) // 2)
    picture = cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB)
    pictures.append(processor(images=picture, return_tensors="pt").pixel_values)
with torch.inference_mode():
    embeddings = [model(batch).pooler_output for batch in torch.cat(pictures).split(BATCH)]
print(sum(map(len, embeddings)))
