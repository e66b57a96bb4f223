"""GRPO with TRL, on the tasks of `vakra env`: python train_grpo.py ADDRESS --out DIR

The defaults are for a few steps on a CPU. They show that the parts fit, and give no useful model.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
import trl
import vakra
import vakra.trl
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl.chat_template_utils import qwen2_5_chat_template, supports_tool_calling


def demonstrations(path: Path, tokenizer: Any) -> Any:
    """Read what `vakra export` wrote, as tokens of which only the model's own are learned.

    It ignores "weight", so leave out dialogs, whose earlier answers should not be imitated.
    """
    template = trl.chat_template_utils.get_training_chat_template(tokenizer)
    rows = []
    with path.open(encoding="utf-8") as lines:
        for episode in map(json.loads, lines):
            for message in episode["messages"]:
                for call in message.get("tool_calls", []):  # a chat template takes objects, not JSON
                    call["function"]["arguments"] = json.loads(call["function"]["arguments"])
            tokens = tokenizer.apply_chat_template(
                episode["messages"], episode.get("tools"), chat_template=template, return_assistant_tokens_mask=True
            )
            ids, own = tokens["input_ids"], tokens["assistant_masks"]
            rows.append({"input_ids": ids, "labels": [i if learn else -100 for i, learn in zip(ids, own, strict=True)]})
    return Dataset.from_list(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("address", help="what vakra env prints, or several with commas between")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the trained model")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name on the Hub, or a folder")
    parser.add_argument("--steps", type=int, default=3, help="steps of GRPO, each on one task")
    parser.add_argument("--rollouts", type=int, default=4, help="rollouts of each task")
    parser.add_argument("--max-tokens", type=int, default=160, help="for a rollout's replies and tool responses in all")
    parser.add_argument("--warm-up", type=Path, help="first imitate the episodes in this file of vakra export")
    parser.add_argument("--warm-up-steps", type=int, default=16, help="how many of them")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists; give --out a new folder")

    with vakra.Environment(args.address) as environment:
        tasks = vakra.trl.dataset(environment.tasks())
        model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(args.model)
        if not supports_tool_calling(tokenizer):  # SmolLM2's template has no tools, and Qwen's has its tokens
            tokenizer.chat_template = qwen2_5_chat_template
        gpu = torch.cuda.is_available()
        common = {
            "output_dir": args.out,
            "use_cpu": not gpu,
            "bf16": gpu,
            "gradient_checkpointing": False,
            "logging_steps": 1,
            "save_strategy": "no",
            "report_to": "none",
            "disable_tqdm": True,
        }

        # Where every rollout fails, GRPO has nothing to prefer, and learns nothing.
        if args.warm_up:
            imitate = trl.SFTConfig(
                max_steps=args.warm_up_steps,
                per_device_train_batch_size=1,
                learning_rate=3e-4,
                max_length=None,
                **common,
            )
            lessons = demonstrations(args.warm_up, tokenizer)
            trl.SFTTrainer(model, imitate, train_dataset=lessons, processing_class=tokenizer).train()

        config = trl.GRPOConfig(
            max_steps=args.steps,
            num_generations=args.rollouts,
            per_device_train_batch_size=args.rollouts,
            max_completion_length=args.max_tokens,
            learning_rate=1e-5,
            **common,
        )
        trainer = vakra.trl.GRPOTrainer(
            model, environment, args=config, train_dataset=tasks, processing_class=tokenizer
        )
        trainer.train()
        trainer.save_model()


if __name__ == "__main__":
    main()
