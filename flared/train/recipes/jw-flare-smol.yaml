description: SmolVLM-256M with LoRA adapters, on one small frame. It trains on a CPU.
method: llm
base: {model: HuggingFaceTB/SmolVLM-256M-Instruct, image_size: 128}
other_sizes: [HuggingFaceTB/SmolVLM-500M-Instruct]
frames: 1
classes: [C1]
schedule: {steps: 128, batch: 8, together: 8, learning_rate: 2.0e-4}
scored_every: 4h
