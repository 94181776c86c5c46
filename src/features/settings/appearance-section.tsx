import { useState } from "react";
import { setAppearancePreference, type AppearancePreference } from "@/ui/appearance";
import { SegmentedControl } from "@/ui/segmented-control";
import { InstallButton } from "../install/install-hint";
import { LabeledRow, Section } from "@/ui/section";

const APPEARANCE_SETTINGS: [AppearancePreference, name: string, options: [value: string, name: string][]][] = [
  [
    "theme",
    "Theme",
    [
      ["", "System"],
      ["dark", "Dark"],
      ["light", "Light"],
    ],
  ],
  [
    "code",
    "Code",
    [
      ["", "Tones"],
      ["colors", "Colors"],
    ],
  ],
  [
    "size",
    "Text size",
    [
      ["15", "15"],
      ["", "16"],
      ["18", "18"],
      ["20", "20"],
    ],
  ],
];

export function AppearanceSection() {
  const [selectedValues, setSelectedValues] = useState<Partial<Record<AppearancePreference, string>>>({});
  return (
    <Section title="On this device">
      {APPEARANCE_SETTINGS.map(([preference, name, options]) => (
        <LabeledRow key={preference} name={name}>
          <SegmentedControl
            label={name}
            options={options}
            value={selectedValues[preference] ?? localStorage.getItem(preference) ?? ""}
            onChange={(value) => {
              setAppearancePreference(preference, value);
              setSelectedValues({ ...selectedValues, [preference]: value });
            }}
          />
        </LabeledRow>
      ))}
      <InstallButton />
    </Section>
  );
}
