"""vakra.trl, with the real trainer and a real server. The model is tiny, and what it says is
scripted, but it is trained. `make trainer` installs what this needs."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from conftest import Serve

os.environ["HF_HUB_OFFLINE"] = "1"  # or else TRL reports its use
trl = pytest.importorskip("trl", reason="run make adapter")

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from trl.chat_template_utils import qwen2_5_chat_template

import vakra
import vakra.trl

END = "<|im_end|>"


def call(name: str, **arguments: str) -> str:
    return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>{END}"


BERTHS = call("get_port_berths", port="South Skerra")


class Training:
    """One step on one task. Each turn has the replies of the rollouts that are still going."""

    def __init__(self, *turns: list[str], after_turn: Callable[[], None] = lambda: None) -> None:
        letters = {c: i for i, c in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
        by_byte = Tokenizer(models.BPE(letters, []))
        by_byte.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        by_byte.decoder = decoders.ByteLevel()
        self.tokenizer = PreTrainedTokenizerFast(
            tokenizer_object=by_byte,
            eos_token=END,
            pad_token="<pad>",
            chat_template=qwen2_5_chat_template,
        )
        sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 8192}
        self.model = LlamaForCausalLM(
            LlamaConfig(
                vocab_size=len(self.tokenizer),
                eos_token_id=self.tokenizer.eos_token_id,
                num_hidden_layers=1,
                num_attention_heads=1,
                **sizes,
            )
        )
        self.model.generate = self._generate
        self.turns, self.after_turn = list(turns), after_turn
        self.shown: list[list[str]] = []

    def _generate(self, input_ids: Any, **_: object) -> Any:
        self.shown.append(self.tokenizer.batch_decode(input_ids))
        replies = self.tokenizer(self.turns.pop(0), padding=True, return_tensors="pt")
        self.after_turn()
        return torch.cat([input_ids, replies["input_ids"]], dim=1)

    def run(self, env: vakra.Environment, out: Path, **options: Any) -> dict[str, Any]:
        rollouts = len(self.turns[0])
        config = trl.GRPOConfig(
            out,
            max_steps=1,
            logging_steps=1,
            num_generations=rollouts,
            per_device_train_batch_size=rollouts,
            max_completion_length=1000,
            learning_rate=0.01,
            use_cpu=True,
            bf16=False,
            report_to="none",
        )
        before = [weights.clone() for weights in self.model.parameters()]
        trainer = vakra.trl.GRPOTrainer(
            self.model, env, args=config, processing_class=self.tokenizer, **options
        )
        trainer.train()
        assert not self.turns
        self.moved = not all(map(torch.equal, before, self.model.parameters()))
        return trainer.state.log_history[0]


ONE_TASK = ("--task", "2/ferry_line/ferry-002", "--top-k-tools", "2")


def test_a_step_learns_from_the_environments_rewards(serve: Serve, tmp_path: Path) -> None:
    training = Training(
        [BERTHS, BERTHS, BERTHS, call("no_such_tool"), "2" + END],
        ["2" + END, "7" + END, "2, or else", BERTHS],
        ["2" + END],
    )
    results = []

    def reward(result: vakra.Result, messages: list[Any]) -> float | None:
        results.append((result.status, result.reward))
        return result.reward

    with vakra.Environment(serve(*ONE_TASK, "--max-steps", "1").address) as env:
        logged = training.run(env, tmp_path, reward=reward)
        rollout = env.open("ferry-002")
        assert training.shown[0][0] == training.tokenizer.apply_chat_template(
            rollout.messages, rollout.openai_tools, add_generation_prompt=True, tokenize=False
        )
        assert rollout.call("no_such_tool") in training.shown[1][3]
    assert '"berths": 2' in training.shown[1][0]
    assert results == [
        ("answered", 1),
        ("answered", 0),
        ("agent_error", 0),
        ("step_limit", 0),
        ("answered", 0),
    ]
    assert (logged["reward"], logged["vakra/strict"]) == pytest.approx((0.2, 0.2))
    assert training.moved


def test_a_lost_server_teaches_nothing(serve: Serve, tmp_path: Path) -> None:
    kept, lost = serve(*ONE_TASK), serve(*ONE_TASK)
    training = Training([BERTHS] * 4, ["2" + END] * 4, after_turn=lost.kill)
    with vakra.Environment([kept.address, lost.address]) as env:
        logged = training.run(env, tmp_path)
    assert (logged["reward"], logged["vakra/no_reward"]) == (1, 0.5)
    assert not training.moved


def test_a_second_reward_is_refused() -> None:
    env = vakra.Environment("127.0.0.1:1")
    with env, pytest.raises(vakra.SetupError, match="give reward="):
        vakra.trl.GRPOTrainer("model", env, reward_funcs=[len])
