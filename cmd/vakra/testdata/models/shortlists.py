"""Compares a run's shortlists with those of sentence-transformers, and measures
how far the test text's vector moves under other arithmetic and other weights.

Reads a JSON object on standard input, and prints one. See real_test.go.
"""

import copy
import json
import sys
import urllib.request

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

job = json.load(sys.stdin)
original = SentenceTransformer(job["model"], device="cpu")
canary = job["canary"]
names = {domain: [t["name"] for t in tools] for domain, tools in job["tools"].items()}
texts = {
    domain: [f"{t['name']}: {t['description']}" for t in tools]
    for domain, tools in job["tools"].items()
}


def shortlists(model, episodes):
    """The set of tools nearest to each question, as many as the run kept."""
    domains = {e["domain"] for e in episodes}
    tools = {d: model.encode(texts[d], normalize_embeddings=True) for d in domains}
    questions = model.encode([e["query"] for e in episodes], normalize_embeddings=True)
    for episode, question in zip(episodes, questions, strict=True):
        nearest = np.argsort(-(tools[episode["domain"]] @ question))
        yield {names[episode["domain"]][i] for i in nearest[: len(episode["kept"])]}


def agreement(ours, theirs):
    pairs = list(zip(ours, theirs, strict=True))
    return {
        "questions": len(pairs),
        "equal": sum(a == b for a, b in pairs),
        "tools_shared": float(np.mean([len(a & b) / len(a) for a, b in pairs])),
    }


def moved(vector, base):
    return float(np.linalg.norm(np.array(vector) - base) / np.linalg.norm(base))


def served(inputs):
    body = json.dumps({"model": "all-minilm", "input": inputs}).encode()
    request = urllib.request.Request(
        job["server"], body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)["data"][0]["embedding"]


def tuned(steps, pairs):
    """Draws each question to its gold tool, as a lab's fine-tuning would."""
    torch.manual_seed(1)
    model = copy.deepcopy(original).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5)
    for _ in range(steps):
        batch = [pairs[i] for i in torch.randperm(len(pairs))[:16]]
        a, b = (
            model(model.preprocess(list(side)))["sentence_embedding"]
            for side in zip(*batch, strict=True)
        )
        loss = torch.nn.functional.cross_entropy(20 * a @ b.T, torch.arange(len(a)))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return model.eval()


episodes = job["episodes"]
reference = list(shortlists(original, episodes))
base, alone = original.encode(canary), np.array(served([canary]))
plain = canary.replace("ï", "i")
some = [e for e in episodes if e["domain"] == episodes[0]["domain"]]
before = list(shortlists(original, some))
pairs = [
    (e["query"], texts[e["domain"]][names[e["domain"]].index(e["gold"])]) for e in some
]
report = {
    "shortlists": agreement([set(e["kept"]) for e in episodes], reference),
    "gold_kept": [
        sum(e["gold"] in e["kept"] for e in episodes),
        sum(e["gold"] in kept for e, kept in zip(episodes, reference, strict=True)),
    ],
    # Ollama's tokenizer keeps accents, and the text has one.
    "across_servers": moved(alone, base),
    "same_weights": {
        "served in a batch": moved(served([canary, *texts[some[0]["domain"]]]), alone),
        "served in 16 bits": moved(served([plain]), original.encode(plain)),
        "bfloat16": moved(copy.deepcopy(original).bfloat16().encode(canary), base),
    },
    "tuned": {},
}
for steps in (1, 3, 10, 30):
    model = tuned(steps, pairs)
    report["tuned"][steps] = {
        "moved": moved(model.encode(canary), base),
        **agreement(before, shortlists(model, some)),
    }
json.dump(report, sys.stdout, indent=1)
