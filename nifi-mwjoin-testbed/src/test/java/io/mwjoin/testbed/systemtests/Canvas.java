package io.mwjoin.testbed.systemtests;

import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.support.NeedsCondition;
import io.mwjoin.testbed.support.Software;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementNotInteractableException;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.WebDriverWait;

/** NiFi's canvas in headless Chromium, used as with a mouse and a keyboard. */
final class Canvas implements AutoCloseable {
    private static final int VERIFY_ATTEMPTS = 20;

    private final ChromeDriver browser;
    private final WebDriverWait waiting;

    Canvas() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1440,1000",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (Machine.isRoot()) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver"))
                        .build(),
                options);
        waiting = new WebDriverWait(browser, Duration.ofSeconds(40), Duration.ofMillis(50));
        // Dialogs slide in, and are drawn again as answers come.
        waiting.ignoreAll(List.of(StaleElementReferenceException.class, ElementNotInteractableException.class));
    }

    private static File program(String name) {
        NeedsCondition.checkDeclared(Software.BROWSER);
        return Machine.onSearchPath(name).orElseThrow().toFile();
    }

    void open(String url) {
        browser.get(url);
        find("//button[contains(@class, 'icon-processor')][not(@disabled)]");
    }

    void visit(String url) {
        browser.get(url);
    }

    /**
     * Presses Verify in the open dialog, and returns each step's explanation. NiFi's dialog misses a verification that has ended by its first
     * response, so it may have to be pressed again.
     */
    List<String> verify() {
        String explanations = "//div[contains(@class, 'verification-explanation')]";
        for (int attempt = 1; ; attempt++) {
            click("//property-verification//button");
            press("Verify");
            waiting.until(
                    ExpectedConditions.invisibilityOfElementLocated(By.tagName("property-verification-progress")));
            try {
                new WebDriverWait(browser, Duration.ofSeconds(5))
                        .until(page -> page.findElement(By.xpath(explanations)));
                return texts(explanations);
            } catch (TimeoutException e) {
                if (attempt == VERIFY_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    void refresh() {
        browser.navigate().refresh();
    }

    /** Waits for it. */
    WebElement find(String xpath) {
        return waiting.until(page -> page.findElement(By.xpath(xpath)));
    }

    List<String> texts(String xpath) {
        find(xpath);
        return waiting.until(page -> page.findElements(By.xpath(xpath)).stream()
                .map(element -> element.getDomProperty("textContent").strip())
                .toList());
    }

    void click(String xpath) {
        waiting.until(page -> {
            page.findElement(By.xpath(xpath)).click();
            return true;
        });
    }

    /** Presses a button of a dialog or an editor, and waits until that has gone. */
    void press(String label) {
        String button =
                "(//div[contains(@class, 'cdk-overlay-pane')]//button[normalize-space() = '%s'][not(@disabled)])[last()]"
                        .formatted(label);
        WebElement pressed = find(button);
        // A click can miss a button whose dialog is still opening.
        waiting.until(page -> isStill());
        click(button);
        waiting.until(ExpectedConditions.stalenessOf(pressed));
    }

    void dragProcessorBy(int x, int y) {
        dragFromToolbar("processor", x, y);
    }

    void dragFromToolbar(String icon, int x, int y) {
        new Actions(browser)
                .clickAndHold(find("//button[contains(@class, 'icon-%s')]".formatted(icon)))
                .moveByOffset(20, 20)
                .moveByOffset(x, y)
                .release()
                .perform();
    }

    /** Returns the types that the dialog then lists. */
    List<String> filterTypes(String word) {
        WebElement filter = find("//input[@placeholder = 'Filter types...']");
        waiting.until(page -> {
            filter.clear();
            filter.sendKeys(word);
            return true;
        });
        return texts("//div[@class = 'extension-creation-dialog']//td[contains(@class, 'column-type')]");
    }

    private static String component(String id) {
        return "//*[@id = 'id-%s']".formatted(id);
    }

    void menu(FlowProcessor processor, String item) {
        new Actions(browser).contextClick(find(component(processor.id()))).perform();
        clickMenuItem(item);
    }

    /** The menu of the empty canvas. */
    void menu(String item) {
        new Actions(browser).moveToLocation(1100, 200).click().contextClick().perform();
        clickMenuItem(item);
    }

    private void clickMenuItem(String item) {
        click("//div[contains(@class, 'context-menu-item-text')][@title = '%s']".formatted(item));
    }

    /** Chooses from the menu at the end of a table's row. */
    void rowMenu(String row, String item) {
        click(row + "//button[i[contains(@class, 'fa-ellipsis-v')]]");
        click("//button[@role = 'menuitem'][normalize-space() = '%s']".formatted(item));
    }

    /** Drags a connection between two components, and ticks these relationships if it has a choice. */
    void connect(String from, String to, String... relationships) {
        waiting.until(page -> isStill());
        new Actions(browser)
                .moveToElement(find(component(from)), 40, 10)
                .moveByOffset(2, 2)
                .perform();
        new Actions(browser)
                .clickAndHold(find(component(from) + "/*[contains(@class, 'add-connect')]"))
                .moveByOffset(5, 5)
                .moveToElement(find(component(to)))
                .moveByOffset(2, 2)
                .release()
                .perform();
        for (String relationship : relationships) {
            click("//mat-checkbox[normalize-space() = '%s']//label".formatted(relationship));
        }
        press("Add");
    }

    void openTab(String tab) {
        click("//div[@role = 'tab'][normalize-space() = '%s']".formatted(tab));
        waiting.until(page -> isStill());
    }

    void openProperties(FlowProcessor processor, String menuItem) {
        menu(processor, menuItem);
        openTab("Properties");
        find("//property-table//tr[td]");
        waiting.until(page -> isStill());
    }

    private boolean isStill() {
        return browser.executeScript("return document.getAnimations().length").equals(0L);
    }

    static String row(String property) {
        return "//property-table//tr[.//div[@title = '%s']]".formatted(property);
    }

    private static String value(String property) {
        return row(property) + "/td[2]";
    }

    /** For a property that has no value yet. */
    void set(String property, String text) {
        click(value(property) + "/div");
        type(text);
    }

    void choose(String property, String option) {
        click(value(property) + "/div");
        click("//combo-editor//mat-select");
        click("//mat-option[contains(., '%s')]".formatted(option));
        press("Ok");
    }

    void addProperty(String name, String value) {
        click("//property-table//button[i[contains(@class, 'fa-plus')]]");
        waiting.until(ExpectedConditions.elementToBeClickable(
                        By.xpath("//form[contains(@class, 'new-property-form')]//input[@type = 'text']")))
                .sendKeys(name);
        press("Ok");
        type(value);
    }

    private void type(String value) {
        click("//nf-editor//div[contains(@class, 'CodeMirror-lines')]");
        Actions typing = new Actions(browser).sendKeys(value.lines().findFirst().orElseThrow());
        // Enter alone closes the editor.
        value.lines().skip(1).forEach(line -> typing.keyDown(Keys.SHIFT)
                .sendKeys(Keys.ENTER)
                .keyUp(Keys.SHIFT)
                .sendKeys(line));
        typing.perform();
        press("Ok");
    }

    String shown(String property) {
        return texts(value(property)).getFirst();
    }

    /** Without scrolling. */
    boolean isInSight(String property) {
        return (Boolean) browser.executeScript("""
                const cell = arguments[0].getBoundingClientRect();
                const table = arguments[0].closest('.listing-table').getBoundingClientRect();
                return cell.height > 0 && cell.top >= table.top && cell.bottom <= table.bottom""", find(value(property)));
    }

    /** Whether the property's cell would show this text without an ellipsis. */
    boolean fits(String property, String text) {
        return (Boolean) browser.executeScript("""
                const [line, text] = arguments;
                const node = line.firstChild, former = node.data;
                node.data = text;
                const fits = line.scrollWidth <= line.clientWidth;
                node.data = former;
                return fits""", find(value(property) + "//div[@title]"), text);
    }

    void screenshot(String name) throws IOException {
        waiting.until(page -> isStill());
        save(name);
    }

    private void save(String name) throws IOException {
        Path folder = Files.createDirectories(Project.root().resolve("target/screenshots"));
        Files.write(folder.resolve(name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() throws IOException {
        try {
            save("last");
        } finally {
            browser.quit();
        }
    }
}
