description: Qwen2-VL-7B with LoRA adapters, on 15 line-of-sight frames and two parameters of each
method: llm
other_sizes: [Qwen/Qwen2-VL-2B-Instruct]
