CREATE TABLE `key_usage_snapshots` (
	`id` integer PRIMARY KEY NOT NULL,
	`key_hash` text NOT NULL,
	`usage_usd` real NOT NULL,
	`taken_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `reservations` (
	`usage_id` integer PRIMARY KEY NOT NULL,
	`limit_usd` real NOT NULL,
	`final` integer DEFAULT false NOT NULL,
	FOREIGN KEY (`usage_id`) REFERENCES `generation_usage`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
DROP INDEX `usage_unbilled`;--> statement-breakpoint
CREATE INDEX `usage_calibration_samples` ON `generation_usage` (`model_id`,`id`) WHERE estimated_prompt_tokens is not null;