"""One figure or table at a time, through the same calls that a page makes."""

from studypress.document.evaluation.functions import PageFunctions
from studypress.writers.html.exhibits import exhibit_files, exhibit_html
from studypress.writers.html.templates import renderer

RENDER = renderer()


def _written(function):
    def write(document, names, /, **options):
        functions = PageFunctions(document)
        functions.finish(function(functions, names, **options))
        return exhibit_html(RENDER, document.exhibits[-1])

    return write


figure, table = _written(PageFunctions.figure), _written(PageFunctions.table)


def files(document):
    return {name: content for exhibit in document.exhibits for name, content in exhibit_files(exhibit).items()}
