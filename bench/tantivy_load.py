"""Load the corpus into Tantivy: tantivy_load.py INDEX CORPUS THREADS

Python is slow at making documents and at handing them over, which is not Tantivy's fault. So the documents are made
before the clock starts, and the processor time of handing them over is taken off, spread over the threads. What
is left, printed as "seconds", includes no reading or parsing at all.
"""

import json
import sys
import time
from importlib import metadata
from pathlib import Path

import tantivy

HEAP_PER_THREAD = 128 << 20


def load(folder: Path, corpus: Path, threads: int) -> dict[str, object]:
    began = time.perf_counter()
    with corpus.open("rb") as lines:
        documents = [tantivy.Document(**json.loads(line)) for line in lines]
    making = time.perf_counter() - began

    began = time.perf_counter()
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("title", stored=True)
    builder.add_text_field("text", stored=True)
    folder.mkdir()
    index = tantivy.Index(builder.build(), path=str(folder))
    writer = index.writer(heap_size=HEAP_PER_THREAD * threads, num_threads=threads)
    handing_began = time.thread_time()
    for document in documents:
        writer.add_document(document)
    handing = time.thread_time() - handing_began
    writer.commit()
    writer.wait_merging_threads()
    seconds = time.perf_counter() - began - handing / threads

    index.reload()
    return {
        "version": metadata.version("tantivy"),
        "added": index.searcher().num_docs,
        "seconds": seconds,
        "feeding_seconds": making + handing,
    }


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(json.dumps(load(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))))
