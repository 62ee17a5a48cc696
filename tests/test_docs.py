import re
from pathlib import Path

from scripts import keysheet

ROOT = Path(__file__).parents[1]


def test_the_key_sheet_is_current():
    assert keysheet.PAGE.read_text() == keysheet.updated_page(), "run scripts/keysheet.py"


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, _, anchor in re.findall(r"\]\(([\w./-]*)(#([\w-]+))?\)", page.read_text()):
            text = (page.parent / (file or page.name)).read_text()
            headings = [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in re.findall(r"^#+ (.*)", text, re.M)
            ]
            assert not anchor or anchor in headings, f"{page.name}: {file}#{anchor}"
