"""The shape of a page: its blocks gathered into sections and folds, and the other pages that its menu names."""

from typing import Any

Block = dict[str, Any]


def nested(blocks: list[Block]) -> list[Block]:
    """Each section gets an `anchor` of its own, and each fold the `blocks` that it hides."""
    page: list[Block] = []
    anchors = {"menu", "method", "if-you-own-the-game"}
    filling = page
    for block in blocks:
        if block["kind"] == "section":
            anchor = block["title"].lower().replace(" ", "-")
            while anchor in anchors:
                anchor += "-again"
            anchors.add(anchor)
            page.append({**block, "anchor": anchor})
            filling = page
        elif block["kind"] == "fold":
            filling = []
            page.append({**block, "blocks": filling})
        else:
            filling.append(block)
    return page


def other_pages(about: dict[str, Any]) -> list[dict[str, Any]]:
    """The run's pages, each named after its folder, as seen from this one. Formats 1 and 2 know only the way back."""
    here, titles = about.get("folder", ""), about.get("pages", {})
    if len(titles) < 2:
        back = about["front_page"]
        return [{"name": "← Front page", "title": "", "path": back, "current": False}] if back else []
    pages = []
    for folder, title in titles.items():
        name = folder.rstrip("/").rpartition("/")[2].replace("_", " ").capitalize()
        front = "← Front page" if here else "Front page"
        path = "../" * here.count("/") + folder + "report.html"
        pages.append({"name": name or front, "title": title, "path": path, "current": folder == here})
    return pages
