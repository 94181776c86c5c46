CREATE TABLE `generation_chunks` (
	`seq` integer PRIMARY KEY NOT NULL,
	`generation_id` text NOT NULL,
	`text` text NOT NULL,
	`reasoning` text NOT NULL,
	FOREIGN KEY (`generation_id`) REFERENCES `generations`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `generation_chunks_by_generation` ON `generation_chunks` (`generation_id`);