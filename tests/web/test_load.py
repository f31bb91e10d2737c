"""Many clients at once, while another process indexes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.library.fakes import COLOURS, write_photo
from tests.web.serving import api_client, serving

CLIENTS = 20
MIN_ROUNDS = 3
INDEX = """
import sys
from cotag import Library
from tests.library.fakes import ColourDetector

def progress(stage, done, total):
    print(stage, flush=True)

with Library(sys.argv[1]) as library:
    library.index([sys.argv[2]], model=ColourDetector(), progress=progress)
"""


def test_twenty_clients_lose_no_correction_during_an_index(library, tmp_path):
    colours = list(COLOURS)
    for number in range(300):
        write_photo(tmp_path / "new" / f"new{number}.png", colours[number % 8], 1000 + number)
    items = library.info().items
    ids = [hit.id for hit in library.search(all=True, top=3 * CLIENTS)]

    def work(client_number):
        acknowledged, saw_indexing, turn = {}, False, 0
        with api_client(url) as client:
            while turn < MIN_ROUNDS or indexer.poll() is None:
                id, concept = ids[3 * client_number + turn % 3], colours[(client_number + turn) % 8]
                saw_indexing |= client.get("activity").raise_for_status().json() is not None
                query = concept if turn % 2 else f"a {concept} wall"
                client.get("search", params={"q": query}).raise_for_status()
                label = {"id": id, "concept": concept, "value": turn % 5 < 2}
                client.post("labels", json=label).raise_for_status()
                acknowledged[id, concept] = label["value"]
                turn += 1
        return acknowledged, saw_indexing

    command = [sys.executable, "-c", INDEX, library.folder, tmp_path / "new"]
    with (
        serving(library) as url,
        subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as indexer,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        indexer.stdout.readline()
        results = list(clients.map(work, range(CLIENTS)))

    assert indexer.returncode == 0
    assert any(saw_indexing for _, saw_indexing in results)
    assert library.info().items == items + 300
    stored = library.label_table().select("id", "concept", "label").rows()
    assert {(id, concept): bool(label) for id, concept, label in stored} == {
        pair: value for acknowledged, _ in results for pair, value in acknowledged.items()
    }
