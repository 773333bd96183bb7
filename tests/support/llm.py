"""A loopback OpenAI-compatible server, and a tiny random Qwen2-VL."""

import base64
import io
import json
import math
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import numpy as np
from PIL import Image

from flared.domain.magnetograms import LINE_OF_SIGHT, Frame
from flared.models.llm.samples import OPERATIONAL_VIEW
from tests.support.loopback import LoopbackServer

HANG = "hang"
DRIP = "drip"


def completion(shares=None, text="A", **message):
    """``shares`` are the first token's probabilities."""
    listed = [{"token": token, "logprob": math.log(it)} for token, it in (shares or {}).items()]
    logprobs = {"content": [listed[0] | {"top_logprobs": listed}]} if listed else None
    return {"choices": [{"message": {"content": text, **message}, "logprobs": logprobs}]}


def query_of(request):
    parts = request["messages"][0]["content"]
    return "".join(it.get("text", "<image>") for it in parts)


def pictures_of(request):
    urls = [it["image_url"]["url"] for it in request["messages"][0]["content"] if "text" not in it]
    files = [base64.b64decode(it.removeprefix("data:image/png;base64,")) for it in urls]
    return [np.asarray(Image.open(io.BytesIO(it))) for it in files]


def by_class(request):
    """The ratio is 0.75 for C1, 0.2 for M5 and 0.02 for X1."""
    if not request.get("logprobs"):
        return completion(text="Strong <b>opposite</b> fields\nmeet.\x1b[2J")
    ratio = {"C1": 0.75, "M5": 0.2, "X1": 0.02}[query_of(request).split("class ")[1][:2]]
    return completion({"A": 0.8 * ratio, "B": 0.8 * (1 - ratio), "The": 0.1})


class ChatServer(LoopbackServer):
    """Use it in a ``with``. ``answer`` may be a function of the request.

    It is a document, bytes, a status, ``HANG`` or ``DRIP``. With no ``models``, none are listed.
    """

    def __init__(self, answer=by_class, models=("served",)):
        self.answer, self.models = answer, models
        self.requests, self.headers = [], []
        super().__init__(self._handler(), "/v1")

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                is_listed = server.models and self.path == "/v1/models"
                self.reply({"data": [{"id": it} for it in server.models]} if is_listed else 404)

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.requests.append(request)
                server.headers.append(self.headers)
                answer = server.answer(request) if callable(server.answer) else server.answer
                if isinstance(answer, dict):
                    answer = {"model": request["model"]} | answer
                self.reply(answer if self.path == "/v1/chat/completions" else 404)

            def reply(self, answer):
                with suppress(ConnectionError):
                    if answer == HANG:
                        server._closing.wait()
                        return
                    self.send_response(answer if isinstance(answer, int) else 200)
                    self.end_headers()
                    while answer == DRIP and not server._closing.wait(0.1):
                        self.wfile.write(b" ")
                    is_raw = isinstance(answer, bytes)
                    self.wfile.write(answer if is_raw else json.dumps(answer).encode())

            def log_message(self, *arguments):
                pass

        return Handler


def noise(seed):
    """A simulated frame."""
    field = np.random.default_rng(seed).normal(0, 150, (15, 15)).repeat(10, 0).repeat(10, 1)
    return Frame({LINE_OF_SIGHT: field}, OPERATIONAL_VIEW.pixel_size)


_CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% for part in message.content %}{% if part.type == 'image' %}"
    "<|vision_start|><|image_pad|><|vision_end|>{% else %}{{ part.text }}{% endif %}{% endfor %}"
    "<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def write_tiny_qwen(folder):
    """Its tokens are single bytes, and the words Yes and No."""
    import torch
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    merges = [("Y", "e"), ("Ye", "s"), ("N", "o")]
    words = [*sorted(ByteLevel.alphabet()), *map("".join, merges)]
    tokenizer = transformers.Qwen2Tokenizer({it: i for i, it in enumerate(words)}, merges)
    special = "im_start", "im_end", "vision_start", "vision_end", "image_pad", "video_pad"
    tokenizer.add_tokens([f"<|{it}|>" for it in special], special_tokens=True)
    ids = {it: tokenizer.convert_tokens_to_ids(f"<|{it}|>") for it in special}
    transformers.Qwen2VLProcessor(
        transformers.Qwen2VLImageProcessor(),
        tokenizer,
        transformers.Qwen2VLVideoProcessor(),
        chat_template=_CHAT_TEMPLATE,
    ).save_pretrained(folder)
    config = transformers.Qwen2VLConfig(
        text_config={
            "vocab_size": len(tokenizer),
            "hidden_size": 32,
            "intermediate_size": 48,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "initializer_range": 0.2,
            "bos_token_id": ids["im_start"],
            "eos_token_id": ids["im_end"],
            "rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]},
        },
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2},
        image_token_id=ids["image_pad"],
        video_token_id=ids["video_pad"],
        vision_start_token_id=ids["vision_start"],
        vision_end_token_id=ids["vision_end"],
    )
    torch.manual_seed(0)
    transformers.Qwen2VLForConditionalGeneration(config).save_pretrained(folder)
    return folder
