"""The GUI and the report in real Chromium. Each tab of the browser is also checked for errors in its console."""

import base64
import contextlib
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import pymldr
from pymldr.gui import launch
from pymldr.resampling import MLROS
from tests.gui.user import TABS

pytestmark = pytest.mark.filterwarnings("ignore::pymldr.LossWarning")

AWKWARD = ["<script>alert(1)</script>", "$x_1$", "<img src=x onerror=alert(2)>", 'a`b\' "c"']
MAGIC = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


def run(code, folder, **given):
    with contextlib.chdir(folder):
        exec(code, given)
    return given


def drawing(user, plot):
    return base64.b64decode(user.page.get_attribute(f"#{plot} img", "src").split(",")[1]).decode()


def test_every_tab_with_its_plots_and_tables(user, genbase):
    user.press("genbase").sees("#inventory", "662 instances · 1,186 features · 27 labels").sees(
        "[data-measure=meanIR]", "37.31"
    )
    plots = []
    for tab in TABS:
        for place in user.go(tab).page.locator(".plot:visible").all():
            plots.append(place.get_attribute("id"))
            assert place.locator("img").evaluate("image => image.naturalWidth") > 300
            for format in MAGIC if plots[-1] == "concurrence" else [list(MAGIC)[len(plots) % 3]]:
                saved = user.download(f"[data-send={plots[-1]}_save][data-value={format}]")
                assert (saved.suffix, saved.read_bytes().startswith(MAGIC[format])) == (f".{format}", True)
    assert len(plots) == 9

    user.go("Findings").sees("[data-kind=identifier_features]", "“protein”")
    assert "“protein”" in user.download("[data-send=report]").read_text()

    counts = genbase.labels["count"].sort_values(ascending=False, kind="stable")
    assert user.go("Labels").column("labels_table") == counts.index[:20].tolist()
    assert user.press("Next").column("labels_table") == counts.index[20:].tolist()
    assert user.press("label").column("labels_table") == sorted(counts.index)[:20]
    user.page.fill("#labels_table_search", "pdoc5")
    user.sees("#labels_table", f"of {counts.index.str.contains('PDOC5').sum()}")
    assert pd.read_csv(user.download("[data-send=labels_table_save]"))["label"].tolist() == sorted(
        n for n in counts.index if "C5" in n
    )
    user.page.fill("#first_label", "3")
    user.page.fill("#last_label", "5")
    expect(user.page.locator("#label_bars img")).to_have_attribute("alt", "genbase: labels 3 to 5 of 27, by instances")
    assert [name for name in counts.index if name in drawing(user, "label_bars")] == counts.index[2:5].tolist()

    assert pd.read_csv(user.go("Labelsets").download("[data-send=labelsets_table_save]"))["count"].sum() == 662
    assert len(pd.read_csv(user.go("Attributes").download("[data-send=attributes_table_save]"))) == 1186

    ticked = user.go("Concurrence").column("concurrence_table", 1)[:2]
    for name in ticked:
        user.page.get_by_label(name).check()
        user.settled()
    assert {name for name in counts.index if name in drawing(user, "concurrence")} == set(ticked)
    assert drawing(user.press("Clear 2 ticks"), "concurrence").count(">PDOC") == 27
    assert user.download("[data-send=concurrence_report][data-value=txt]").read_text().strip() == repr(
        genbase.concurrence_report()
    )
    assert user.download("[data-send=concurrence_report][data-value=pdf]").read_bytes().startswith(b"%PDF")


def test_an_upload_of_each_kind_and_a_download_of_each(user, tmp_path, emotions):
    kinds = [
        "arff",
        "meka.arff.gz",
        "rds",
        "parquet",
        "libsvm",
        "xc",
        "dat",
        "csv",
        "tsv",
        "xlsx",
        "jsonl",
        "bare.arff",
    ]
    for size, suffix in enumerate(kinds, 40):
        mld, path = emotions[:size].select(features=range(3)), tmp_path / f"songs{size}.{suffix}"
        mld.write(
            path, format="meka" if "meka" in suffix else None, tags="moods" if suffix in ("xlsx", "jsonl") else None
        )
        user.upload(path, *[path.with_suffix(".xml")] * (suffix == "arff"))
        if suffix in kinds[7:]:
            user.sees(".modal-title", f"Which columns of {path.name} are the labels?").press("Read")
        user.sees("#inventory", f"{size} instances · 3 features · 6 labels")

    user.go("Export")
    for format in user.page.locator("#format option").evaluate_all("options => options.map(each => each.value)"):
        user.page.select_option("#format", format)
        saved = user.download("[data-send=export]")
        if format == "mulan":
            zipfile.ZipFile(saved).extractall(tmp_path / "unzipped")
            saved = tmp_path / "unzipped" / saved.stem
        back = pymldr.read(saved, **{"label_amount": 6} if format in ("csv", "tsv", "excel", "jsonl") else {})
        assert back == (pymldr.MLD.from_arrays(*mld.to_xy()) if format in ("libsvm", "xc") else mld)
    user.sees(".shiny-notification", "does not hold the names")


def test_bad_uploads_leave_the_data_alone(user, tmp_path):
    (tmp_path / "cut.arff").write_text("@relation 'x: -C 1'\n@attribute y {0,1}\n@attribute n numeric\n@data\n1,<b>\n")
    user.upload(tmp_path / "cut.arff").sees("#problem", "cut.arff, line 5, attribute 'n': '<b>' is not a number.")
    assert "/" not in user.page.inner_text("#problem")
    user.press("Keep the current data")
    (tmp_path / "large.csv").write_bytes(b"a,b\n" + b"1,0\n" * 500_000)
    user.upload(tmp_path / "large.csv").sees(".shiny-notification", "large.csv has 2.0 MB, and uploads may have 1 MB")
    user.upload(tmp_path / "cut.arff", tmp_path / "large.csv").sees(".shiny-notification", "uploads may have")
    user.settled().sees("#inventory", "593 instances")


def test_from_a_table_to_scores_and_the_code_that_repeats_it(user, tmp_path, emotions):
    frame = emotions[:300].select(features=range(8)).dataset
    frame = frame.rename(columns=dict(zip(emotions.label_names, AWKWARD, strict=False)) | {frame.columns[0]: "<i>"})
    frame.assign(day="01/02/2024", flag=np.arange(300) % 2).to_csv(tmp_path / "it's.csv", index=False)
    user.upload(tmp_path / "it's.csv").sees(".modal-title", "Which columns").settled()
    user.page.locator(".modal .item", has_text="flag").locator(".remove").click()
    user.press("Read").sees("#problem", "the day may come first or second")
    user.page.select_option("#read_dayfirst", "day first")
    user.press("Read").sees("#inventory", "300 instances · 10 features · 6 labels")

    assert set(AWKWARD) <= set(user.go("Labels").column("labels_table"))
    assert "&lt;script&gt;alert(1)&lt;/script&gt;</text>" in drawing(user, "label_bars")
    assert ">$x_1$</text>" in drawing(user, "label_bars")
    assert set(AWKWARD) <= set(user.go("Concurrence").column("concurrence_table", 1))

    user.go("Prepare").pick("having", AWKWARD[0]).pick("having", AWKWARD[2]).pick("lacking", AWKWARD[3])
    kept = (
        ((frame[AWKWARD[0]] == 1) | (frame[AWKWARD[2]] == 1))
        & (frame[AWKWARD[3]] == 0)
        & (frame.iloc[:, 8:].sum(axis=1) <= 2)
    )
    user.page.fill("#most_labels", "2")
    user.page.fill("#most_scumble", "0.9")
    user.press("Filter").sees("#inventory", f"{kept.sum()} instances")
    user.press("Filter").sees(".shiny-notification", "Choose a label or a bound")
    user.pick("dropped_features", "day").pick("dropped_features", "<i>").page.fill("#least_count", "1")
    user.press("Drop").sees("#inventory", "8 features · 5 labels")
    user.press("Split").sees("#split_result", "Both parts have every label").press("Go on with the train part")
    user.press("Resample").sees("#heading", "Resampled with MLSMOTE").press("Undo").sees(
        "#heading", "Took the train part"
    )
    user.page.select_option("#sampler", "MLROS")
    user.page.fill("#amount", "50")
    user.press("Resample").sees("#heading", "Resampled with MLROS")
    assert "before and after" in drawing(user.settled(), "resampling")

    user.go("Learn").sees("#resampled_warning", "too good").page.select_option("#folds", "2")
    user.page.get_by_role("button", name="Start").click()
    user.sees("#validation_progress", "Means over the folds")
    scores = pd.read_csv(user.download("[data-send=validation_save]"), index_col="classifier")

    user.go("Export").page.select_option("#format", "parquet")
    current = pymldr.read(user.download("[data-send=export]"))
    user.page.get_by_label("The test part").check()
    test = pymldr.read(user.download("[data-send=export]"))
    user.page.context.grant_permissions(["clipboard-read"])
    code = user.press("Copy").page.evaluate("navigator.clipboard.readText()")
    assert code.strip() == user.download("[data-send=script_save]").read_text().strip()
    result = run(code, tmp_path)
    assert result["mld"] == current == MLROS(0.5, random_state=0).resample(result["train"])
    assert result["test"] == test
    np.testing.assert_allclose(result["results"].table("macro_fmeasure").iloc[0], scores["macro F"])


def test_cancelling_and_two_tabs_apart(user, visit, gui):
    user.press("birds").go("Learn")
    for name in ("RAkEL", "Ensemble of chains"):
        user.page.get_by_label(name).check()
    user.page.select_option("#folds", "10")
    user.page.get_by_role("button", name="Start").click()
    user.sees("#validation_progress", "of 40 fits done")
    other = visit(gui.url).settled().sees("#inventory", "593 instances").go("Learn")
    other.sees("#validation_progress", "press Start").go("Main").press("genbase")
    user.page.get_by_role("button", name="Cancel").click()
    user.sees("#validation_progress", "Cancelled").sees("#validation_buttons", "Start").sees(
        "#inventory", "645 instances"
    )


def test_starting_with_an_object_or_with_a_file_whose_labels_are_open(visit, tickets, tmp_path):
    with launch(tickets, open_browser=False, block=False) as gui:
        user = visit(gui.url).settled().sees("h1", "tickets")
        user.page.set_viewport_size({"width": 375, "height": 700})
        for tab in TABS:
            assert user.go(tab).page.evaluate("document.documentElement.scrollWidth") <= 375
        assert run(user.page.inner_text("#code"), tmp_path, mld=tickets)["mld"] == tickets
        user.page.close()
    tickets.write(tmp_path / "t.csv", tags="kinds")
    with launch(tmp_path / "t.csv", open_browser=False, block=False) as gui:
        user = (
            visit(gui.url)
            .sees(".modal-title", "Which columns")
            .press("Read")
            .sees("#inventory", "5 instances · 5 features · 3 labels")
        )
        user.page.close()


def test_the_report_alone_and_in_a_notebook(visit, tmp_path):
    frame = pd.DataFrame(np.eye(4, dtype=int)[[0, 1, 1, 2, 2, 2, 3]], columns=AWKWARD).assign(**{"<u>": "</table>"})
    report = pymldr.MLD(frame, labels=AWKWARD, name="</title><script>alert(3)</script>").report()
    report.save(tmp_path / "r.html")
    user = visit((tmp_path / "r.html").as_uri()).sees("h1", "</title><script>alert(3)</script>")
    user.sees("[data-kind=rare_labels]", AWKWARD[0])
    labels = user.page.locator("table").first
    labels.get_by_role("button", name="label", exact=True).click()
    assert set(labels.locator("td:first-child").all_inner_texts()) == set(AWKWARD)
    labels.get_by_role("button", name="count").click()
    assert labels.locator("td:nth-child(2)").all_inner_texts() == ["3", "2", "1", "1"]
    assert min(user.page.locator("img").evaluate_all("images => images.map(each => each.naturalWidth)")) > 300
    (tmp_path / "n.html").write_text(f'<meta charset="utf-8">{report._repr_html_()}')
    expect(visit((tmp_path / "n.html").as_uri()).page.frame_locator("iframe").locator("h1")).to_contain_text("<script>")


def test_the_models_report_searches_and_sorts_all_labels(visit, tmp_path):
    names = [f"tag {n}" for n in range(300)] + ["</script><b>bold</b>"]
    Y = np.random.default_rng(0).random((80, 301)) < np.linspace(0.5, 0.05, 301)
    mld = pymldr.MLD.from_arrays(Y[:, :9], Y, label_names=names)
    report = pymldr.train(mld[:50], "LinearClassifier", cv=None).report(mld[50:])
    report.save(tmp_path / "m.html")
    user = visit((tmp_path / "m.html").as_uri()).sees("[role=status]", "The first 200 of 301")
    first = user.page.locator(".searchable td:first-child")
    user.page.get_by_role("button", name="training").dblclick()
    assert report.labels["training"][first.first.inner_text()] == report.labels["training"].min()
    user.page.get_by_role("searchbox").fill("BOLD")
    assert first.all_inner_texts() == names[-1:]
