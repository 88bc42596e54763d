from setuptools import Extension, setup

# Optional: without a compiler the package installs with the Python twins alone.
setup(
    ext_modules=[
        Extension(
            f"whoosh_htmlstrip.core.{name.replace('/', '.')}",
            [f"whoosh_htmlstrip/core/{name}.c"],
            depends=["whoosh_htmlstrip/core/scan/twins.h"],
            optional=True,
        )
        for name in ("scan/_cscanner", "page/_cnesting")
    ]
)
