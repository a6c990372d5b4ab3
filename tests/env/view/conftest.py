import pytest

from tankq.env.view import drawing, window


@pytest.fixture(autouse=True)
def unseen_and_unpaced(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(window, "TICKS_PER_SECOND", 0)
    yield
    window.pygame.display.quit()


@pytest.fixture
def written(monkeypatch):
    """Every line of text that is drawn from now on, as it appears."""
    lines, load = [], drawing._font

    class Font:
        def __init__(self, *style):
            self.font = load(*style)
            self.size = self.font.size

        def render(self, words, *look):
            lines.append(words)
            return self.font.render(words, *look)

    Font.cache_clear = load.cache_clear
    monkeypatch.setattr(drawing, "_font", Font)
    monkeypatch.setattr(drawing, "render_text", drawing.render_text.__wrapped__)
    return lines
