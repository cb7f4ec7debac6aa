from core.importing.reading import read_workbook


def test_reloading_keeps_a_chosen_encoding(user, tmp_path):
    user.open_made_up()
    path = tmp_path / "mixes.csv"
    path.write_bytes(path.read_text(encoding="utf-8").replace("Sand", "Żwir").encode("cp1250"))
    user.project.update(workbook=read_workbook(path, encoding="cp1250"))
    user.menu("Reload the spreadsheet")
    assert "Żwir (kg/m3)" in user.project.dataset.cells.headers
