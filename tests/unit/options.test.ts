import { expect, test } from "vitest";
import { migrateEntry } from "@/client/storage/migrate-storage";
import { applyOptionChanges, applyPreset, diffOptions, hasLoadedPreset, removePreset } from "@/protocol/options";

const initialOptions = { instructions: "Mine.", temperature: 0, effort: "high", webSearch: true };
const frenchPreset = { name: "French", options: { instructions: "In French.", maxTokens: 1000 } };

test("unloading restores every option, also after a change and a second preset", () => {
  const presetOptions = applyPreset(initialOptions, frenchPreset);
  expect(presetOptions).toMatchObject({ ...frenchPreset.options, temperature: undefined, webSearch: true });
  const secondPresetOptions = applyPreset({ ...presetOptions, effort: "low" }, { name: "Plain", options: {} });
  expect(
    applyOptionChanges(secondPresetOptions, diffOptions(secondPresetOptions, removePreset(secondPresetOptions))),
  ).toEqual(initialOptions);
});

test("removing a preset restores ownInstructions stored by version 0.1.0", () => {
  const storedOptions = { instructions: "In French.", effort: "low", ownInstructions: "Mine." };
  expect(hasLoadedPreset(storedOptions)).toBe(true);
  expect(removePreset(storedOptions)).toEqual({ instructions: "Mine." });
});

test("the options of a version 0.1.0 draft still replace the stored options", () => {
  const [[, { text, optionChanges }]] = migrateEntry("draft:new", {
    text: "Hi",
    options: { effort: "low" },
    webSearch: true,
  });
  expect(text).toBe("Hi");
  expect(applyOptionChanges({ temperature: 1 }, optionChanges)).toEqual({ effort: "low", webSearch: true });
});
