from tests.studies.folders import write_folder


def test_the_answer_is_printed_and_opens_the_page(cli, tmp_path):
    folder, page = write_folder(tmp_path / "scores"), tmp_path / "report.html"
    result = cli("study", folder, "-o", page, "--only", "methods", "--only", "other-graph")
    headline = result.stdout.partition(" Chosen")[0]
    assert headline.startswith("Use ") and headline in page.read_text(encoding="utf-8")
    assert "Skipped other-graph" in result.stderr
    assert (tmp_path / "report-tables" / "methods.csv").exists()
