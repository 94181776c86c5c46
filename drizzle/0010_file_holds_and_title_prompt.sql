CREATE TABLE `file_holds` (
	`file_id` text NOT NULL,
	`id` text NOT NULL,
	`expires_at` integer NOT NULL,
	`temporary` integer NOT NULL,
	PRIMARY KEY(`file_id`, `id`),
	FOREIGN KEY (`file_id`) REFERENCES `files`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `conversations` ADD `title_prompt_id` text;