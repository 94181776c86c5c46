import { MODELS } from "../simulator/catalog";
import { getContentParts } from "../simulator/request-validation";
import { createRotatedJpeg } from "../support/sample-files";
import { expect, test } from "./fixtures";

const attachFile = (page, name, buffer, mimeType = "application/octet-stream") =>
  page.locator("input[type=file]").first().setInputFiles({ name, mimeType, buffer });

test("a photo is previewed, triggers a capability warning, persists across a reload and is sent with its orientation applied @both", async ({
  chat,
  page,
  upstream,
}) => {
  await chat.open();
  // The file is padded beyond the size at which the client downscales a photo before uploading.
  const [fileChooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    chat.selectMenuItem(chat.getButton("Attach and options"), "Attach photos or files"),
  ]);
  await fileChooser.setFiles({
    name: "été.jpg",
    mimeType: "image/jpeg",
    buffer: Buffer.concat([await createRotatedJpeg(3000, 1500), Buffer.alloc(1_100_000)]),
  });
  await expect(page.getByText("Swift 2 cannot see images")).toBeVisible();
  await page.reload();
  await chat.getButton("Pick a model").click();
  await chat.selectModel("sage", "Sage 4.5");
  await chat.getButton("Send").click();
  await expect(chat.prompts.getByRole("img", { name: "été.jpg" })).toHaveJSProperty("naturalHeight", 2000);
  await expect(chat.answers).toHaveAttribute("aria-busy", "false");
  expect([
    upstream.calls[0].body.model,
    upstream.calls[0].body.messages
      .slice(1)
      .flatMap(getContentParts)
      .map(({ type }) => type),
  ]).toEqual([MODELS.sage, ["image_url"]]);
  await chat.prompts.getByRole("img", { name: "été.jpg" }).click();
  await expect(page.getByRole("dialog", { name: "été.jpg" }).getByRole("button", { name: "Save" })).toBeEnabled();
});

test("a long paste and a dropped file become attachments @desktop", async ({ chat, page, upstream }) => {
  await chat.open();
  await chat.composer.evaluate((field) => {
    const [clipboardData, dataTransfer] = [new DataTransfer(), new DataTransfer()];
    clipboardData.setData("text/plain", "pasted line\n".repeat(2000));
    dataTransfer.items.add(new File(["a,b\n1,2"], "table.csv"));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    field.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await expect(page.getByRole("list", { name: "Attachments" }).getByRole("button", { name: /^Remove/ })).toHaveCount(2);
  await chat.sendAndWait("Compare them");
  expect(upstream.calls[0].prompt).toContain("pasted line");
  expect(upstream.calls[0].prompt).toContain("a,b\n1,2");
});

test("a rejected, failed or cancelled upload leaves the draft unchanged", async ({ chat, page }) => {
  await chat.open();
  await chat.composer.fill("Keep me");
  await attachFile(page, "song.bin", Buffer.from([0, 255, 1, 254]));
  await expect(page.getByText(/song.bin is not UTF-8 text/)).toBeVisible();
  await chat.getButton("Dismiss").click();
  await page
    .locator("input[type=file]")
    .first()
    .evaluate((input) => {
      const fileDataTransfer = new DataTransfer();
      fileDataTransfer.items.add(new File([new Uint8Array(50_000_001)], "film.mov"));
      Object.assign(input, { files: fileDataTransfer.files }).dispatchEvent(new Event("change", { bubbles: true }));
    });
  await expect(page.getByText("film.mov is over the limit of 50 MB")).toBeVisible();
  await chat.getButton("Dismiss").click();

  await page.route("**/api/files", (route) => route.abort());
  await attachFile(page, "slow.txt", Buffer.from("Words"));
  await expect(page.getByText("slow.txt did not reach the server.")).toBeVisible();
  await expect(chat.getButton("Send")).toBeDisabled();
  await attachFile(page, "other.txt", Buffer.from("More words"));
  await expect(page.getByText("Not attached either: other.txt.")).toBeVisible();
  await page.route("**/api/files", () => {});
  await chat.getButton("Retry").click();
  await expect(chat.getButton("Send")).toBeDisabled();
  await chat.getButton("Cancel slow.txt").click();
  await chat.getButton("Cancel other.txt").click();
  await expect(chat.getButton("Send")).toBeEnabled();
  await expect(chat.composer).toHaveValue("Keep me");
});
