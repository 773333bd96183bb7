format: 1
description: SmolVLM-256M with LoRA adapters, on one small frame. It trains on a
  CPU.
calibrated: true
trained_on: {start: '2026-02-01T00:00:00Z', end: '2026-03-16T00:00:00Z'}
unseen: []
alert_thresholds: {}
scores:
  validation C1:
    samples: 244
    regions: 13
    flaring_samples: 63
    flaring_regions: 9
    auc: {value: 0.648, low: 0.422, high: 0.76}
    baseline_auc: {value: 0.641, low: 0.384, high: 0.791}
    auc_gain: {value: 0.007, low: -0.15, high: 0.155}
    bss: {value: 0.05, low: -0.249, high: 0.128}
    tss: {value: 0.216, low: -0.118, high: 0.415}
    far: {value: 0.54, low: 0.333, high: 0.951}
  test C1:
    samples: 649
    regions: 21
    flaring_samples: 139
    flaring_regions: 11
    auc: {value: 0.705, low: 0.603, high: 0.804}
    baseline_auc: {value: 0.769, low: 0.654, high: 0.863}
    auc_gain: {value: -0.064, low: -0.147, high: 0.036}
    bss: {value: 0.036, low: -0.426, high: 0.142}
    tss: {value: 0.31, low: 0.152, high: 0.458}
    far: {value: 0.656, low: 0.467, high: 0.824}
  test C1 before fine-tuning:
    samples: 649
    regions: 21
    flaring_samples: 139
    flaring_regions: 11
    auc: {value: 0.445, low: 0.395, high: 0.515}
    baseline_auc: {value: 0.769, low: 0.654, high: 0.863}
    auc_gain: {value: -0.324, low: -0.442, high: -0.166}
    bss: {value: -0.569, low: -2.161, high: -0.147}
    tss: {value: 0.008, low: 0.0, high: 0.016}
    far: {value: 0.784, low: 0.655, high: 0.905}
recipe:
  name: jw-flare-smol
  description: SmolVLM-256M with LoRA adapters, on one small frame. It trains on
    a CPU.
  method: llm
  split: {validation_from: '2026-03-01T00:00:00Z', test_from: '2026-03-20T00:00:00Z'}
  base: {model: HuggingFaceTB/SmolVLM-256M-Instruct, image_size: 128}
  schedule: {steps: 128, batch: 8, together: 8, learning_rate: 0.0002}
  classes: [C1]
  frames: 1
  scored_every: 4h
  other_sizes: [HuggingFaceTB/SmolVLM-500M-Instruct]
method: llm
base: {model: HuggingFaceTB/SmolVLM-256M-Instruct, image_size: 128}
lora: {rank: 8, alpha: 32}
inputs:
  frames: 1
  cadence: 1h
  view: {size: 64, pixel_size: 3.64424747816416, clip: 250.0, blur: 0.6}
  prompt:
    instruction: "You are shown line-of-sight magnetograms of one solar active region,
      oldest first. White is positive field, black is negative, and grey is none.
      Judge it in four steps.\nStep 1: Find the areas of strong field, and note their
      size.\nStep 2: Find where opposite polarities meet, and how long and steep those
      lines are.\nStep 3: Note whether flux emerges, cancels or grows more tangled.\n\
      Step 4: Weigh how often such regions flare.\n"
    parameters: "Neutral line length: $length. Unsigned flux: $flux.\n"
    missing: "(A frame is missing here.)\n"
    question: "Will it give a flare of class $level or above within 24 hours?\nA:
      Flare\nB: None\nAnswer with the letter."
    answers: [A, B]
classes:
  C1: {slope: 0.346751, intercept: -0.895247}
