"""Headless Chromium and Firefox, in which no host name resolves, and a page of ours open in one."""

import itertools
import os

from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.programs import program

_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --disable-smooth-scrolling"""
_TIMEOUT = 120  # seconds, for a loaded machine
_PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "general.smoothScroll": False}


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in [*_FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND", *as_root]:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox():
    """With a preference for dark pages, which cannot be changed once it runs."""
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    options.enable_bidi = True  # a window cannot be as narrow as a phone, but its viewport can
    for name, value in (_PREFERENCES | {"layout.css.prefers-color-scheme.content-override": 0}).items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Tab:
    def __init__(self, driver):
        self.driver, self.is_chromium = driver, driver.name == "chrome"
        self._visits = itertools.count()
        driver.set_script_timeout(_TIMEOUT)

    def open(self, path, address="", width=1280, height=900):
        if self.is_chromium:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        else:
            self.driver.get("about:blank")  # its driver would not wait for a page of the same path
            self.driver.browsing_context.set_viewport(
                context=self.driver.current_window_handle, viewport={"width": width, "height": height}
            )
        self.driver.get(f"{path.as_uri()}?{next(self._visits)}{address}")  # a new query loads the page anew
        self.settle()
        assert self.value("performance.getEntriesByType('resource').length") == 0

    def settle(self):
        """Waits for the page's start and for the picture that it is drawing."""
        self.wait("(!document.scripts.length || document.body.dataset.ready) && !$('[aria-busy=true]')")
        assert not self.is_chromium or self.driver.get_log("browser") == []

    def emulate(self, theme):
        """Chromium only."""
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def value(self, expression, *arguments):
        """Of JavaScript, which has `$` for the first element that matches, and `$$` for all."""
        helpers = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
        return self.driver.execute_script(f"{helpers} return {expression}", *arguments)

    def wait(self, expression):
        WebDriverWait(self.driver, _TIMEOUT, 0.01).until(lambda _: self.value(f"Boolean({expression})"))

    def texts(self, selector):
        return self.value("$$(arguments[0]).map((each) => each.textContent.trim())", selector)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()
        self.settle()
