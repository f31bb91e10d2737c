import numpy as np
import pytest

from cotag import CotagError
from cotag.tables import EdgeList, read_edges, write_edges

CONCEPTS = ["car", "traffic light", "sky"]
MATRIX = np.array([[0, 1, -0.5], [1, 0, 0], [-0.5, 0, 0]])


@pytest.fixture
def read(tmp_path):
    def read_content(content):
        (tmp_path / "graph.txt").write_text(content, encoding="utf-8")
        return read_edges(tmp_path / "graph.txt")

    return read_content


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight\ncar,traffic light,1\nsky,car,-0.5\n",
        "\ufeffMy graph\r\n\r\nWeight;From;To;Note\r\n1;car;traffic light;sure\r\n-0,5;sky;car\r\n",
        "a,b,weight\ncar,traffic light,\nsky,car,-0.5\n",
        "scale,weight,2\ncar,traffic light\nfrom,to,1\nsky,car,-0.5\n",
        "# typed by hand\nCar, Traffic Light\n\nsky, car, -.5\ncar, boat\n",
        "car traffic_light\nsky   car  -0.5\n",
        'car "traffic light"\nsky\tcar\t-0.5\n',
        "car - traffic light\nsky -- car: -0.5\ntraffic light <-> car\nsky - sky\n",
    ],
)
def test_an_edge_list_as_people_type_it(read, content):
    np.testing.assert_array_equal(read(content).matrix(CONCEPTS), MATRIX)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("car,sky\ncar\n", "row 2: expected two concepts"),
        ("source,target,weight\ncar,sky,0,5\n", "row 2: expected two concepts"),
        ("car traffic light\n", 'row 1: the weight "light" is not a number; put commas'),
        ("car,sky,nan\n", 'the weight "nan"'),
        ("car,sky,0.5\nSky,car,0.7\n", "row 2: .* already joined with weight 0.5"),
        ("boat,sea\n", "no edge of .* joins two of the concepts"),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(CotagError, match=message):
        read(content).matrix(CONCEPTS)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
@pytest.mark.parametrize("matrix", [MATRIX, np.zeros((3, 3))])
def test_what_is_written_is_read_back(tmp_path, suffix, matrix):
    concepts = ["#1", "=b, c; d", "source"]
    write_edges(EdgeList.from_matrix(matrix, concepts), tmp_path / f"graph.{suffix}")
    np.testing.assert_array_equal(read_edges(tmp_path / f"graph.{suffix}").matrix(concepts), matrix)
