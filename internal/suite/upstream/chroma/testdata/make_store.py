"""Makes a Chroma store in the folder given, and prints what Chroma reads back."""

import json
import sys

import chromadb

client = chromadb.PersistentClient(
    sys.argv[1], chromadb.Settings(anonymized_telemetry=False)
)


def change(write, ids, word, **metadata):
    write(
        ids=ids,
        embeddings=[[1.0, float(i)] for i in range(len(ids))],
        documents=[f"{word} é\n{id}" for id in ids],
        metadatas=[{"doc_id": id, **metadata} for id in ids],
    )


zoo = client.create_collection("zoo", embedding_function=None)
farm = client.create_collection("farm", embedding_function=None)
change(
    zoo.add, [f"z{i}" for i in range(30, 0, -1)], "added", from_clapnq=False, n=2, x=2.0
)
change(farm.add, ["z1"], "elsewhere")
change(zoo.add, ["z2"], "ignored")
change(zoo.update, ["z3", "absent"], "updated", from_clapnq=True, n=None)
change(zoo.upsert, ["z4", "new"], "upserted")
zoo.delete(ids=["z5", "z6"])
change(zoo.add, ["z5"], "added again")

got = zoo.get()
json.dump(
    [
        {"id": id, "text": text, "metadata": json.dumps(metadata, sort_keys=True)}
        for id, text, metadata in zip(got["ids"], got["documents"], got["metadatas"])
    ],
    sys.stdout,
)
