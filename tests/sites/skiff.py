"""A small site, in whatever template a test gives it. Its text is model-written."""

TOPICS = {
    "install": (
        "Installation",
        "Skiff needs Python 3.9. Get it from the package index, then import it.",
    ),
    "clients": (
        "Clients",
        "A client keeps a pool of open connections, so that later requests start sooner.",
    ),
    "timeouts": (
        "Timeouts",
        "By default Skiff gives up after five seconds of silence. Pass a number to wait longer.",
    ),
    "proxies": (
        "Proxies",
        "Route traffic through a gateway by naming its address. Tunnels are supported.",
    ),
    "cookies": (
        "Cookies",
        "The jar remembers what each server sets, and sends it back to that host alone.",
    ),
    "uploads": ("Uploads", "Send a file as multipart data. Large ones are streamed from the disk."),
    "logging": (
        "Logging",
        "Each request writes one line at the info level. Debug shows the handshake.",
    ),
    "testing": ("Testing", "A mock transport answers from a function, with no network at all."),
}
MENU = "".join(f'<li><a href="/{name}.html">{title}</a>' for name, (title, _) in TOPICS.items())


def page(title, body, head=""):
    return f"<!doctype html><html lang=en><head><title>{title}</title>{head}</head><body>{body}"


def site(template="<main>{content}</main>", title="{}", folder="", **more):
    names = list(TOPICS)

    def link(n):
        return f'<a href="{names[n % 8]}.html">{TOPICS[names[n % 8]][0]}</a>'

    made = {"index": ("Welcome", "Skiff is a small library for the web."), **TOPICS}
    return {
        f"{folder}{name}.html": page(
            title.format(heading),
            template.format(
                content=f"<h1>{heading}</h1><p>{text}</p>{more.get(name, '')}",
                menu=MENU,
                before=link(n - 2),
                after=link(n),
            ),
        )
        for n, (name, (heading, text)) in enumerate(made.items())
    }


OLD_THEME = (
    '<div class="top"><ul class="links">{menu}</ul></div><div class="c">{content}</div>'
    '<div class="end"><p>Skiff Ltd, Quay Street. Telephone 555 0142.</p></div>'
)
