// SPDX-License-Identifier: GPL-2.0-or-later
/* The files of /sys/kernel/lab/ADDRESS. They are in sysfs, because lockdown closes debugfs. */
#include "card.h"

enum form {
	NUMBER,
	COMMAND,
	REGISTERS,
	TALLIES
};

struct knob {
	struct attribute file;
	enum form form;
	size_t offset; /* in struct knobs */
};

/* clang-format off */
#define NUMBER_ROW(name, ...) { { #name, 0644 }, NUMBER, offsetof(struct knobs, name) },
#define COMMAND_ROW(name) { { #name, 0644 }, COMMAND, offsetof(struct knobs, name) },
#define INITIAL_VALUE(name, value) .name = value,

static const struct knob knobs[] = {
	NUMBER_KNOBS(NUMBER_ROW)
	PORT_COUNTERS(NUMBER_ROW)
	COMMAND_KNOBS(COMMAND_ROW)
	{ { "registers", 0444 }, REGISTERS },
	{ { "commands", 0644 }, TALLIES },
};
/* clang-format on */

static struct kobject *root;

static ssize_t format(const struct card *card, const struct knob *knob, char *text)
{
	const void *value = (const void *)&card->knobs + knob->offset;

	switch (knob->form) {
	case NUMBER:
		return sysfs_emit(text, "%u\n", *(const u32 *)value);
	case COMMAND:
		return sysfs_emit(text, "%s\n", (const char *)value);
	case REGISTERS:
		return view_registers(card, text);
	default:
		return view_commands(card, text);
	}
}

/* A misspelt command is refused, as it would be a fault that never happens. */
static int set_command(char *knob, const char *text)
{
	char copy[NAME_SIZE], *name;

	strscpy(copy, text, sizeof(copy));
	name = strim(copy);
	if (!strcmp(name, "none"))
		name[0] = '\0';
	else if (strcmp(name, "all") && !command_exists(name))
		return -EINVAL;
	strscpy(knob, name, NAME_SIZE);
	return 0;
}

static int parse(struct card *card, const struct knob *knob, const char *text)
{
	void *value = (void *)&card->knobs + knob->offset;

	switch (knob->form) {
	case NUMBER:
		return kstrtou32(text, 0, value);
	case COMMAND:
		return set_command(value, text);
	case TALLIES:
		memset(card->tallies, 0, sizeof(card->tallies));
		return 0;
	default:
		return -EPERM;
	}
}

static ssize_t show(struct kobject *folder, struct attribute *file, char *text)
{
	ssize_t size;

	mutex_lock(&firmware_lock);
	size = format(container_of(folder, struct card, folder),
		      container_of(file, struct knob, file), text);
	mutex_unlock(&firmware_lock);
	return size;
}

static ssize_t store(struct kobject *folder, struct attribute *file, const char *text, size_t size)
{
	int err;

	mutex_lock(&firmware_lock);
	err = parse(container_of(folder, struct card, folder),
		    container_of(file, struct knob, file), text);
	mutex_unlock(&firmware_lock);
	return err ?: size;
}

static void release(struct kobject *folder)
{
	kvfree(container_of(folder, struct card, folder));
}

static const struct sysfs_ops knob_ops = { .show = show, .store = store };
static struct kobj_type card_type = { .sysfs_ops = &knob_ops, .release = release };

int knobs_create(struct card *card)
{
	int err = kobject_init_and_add(&card->folder, &card_type, root, "0000:%02x:00.%u",
				       card->function->bus, PCI_FUNC(card->function->devfn));

	card->knobs = (struct knobs){ NUMBER_KNOBS(INITIAL_VALUE) };
	card->knobs.factory_link_type = card->knobs.next_link_type = card->link_type;
	for (size_t i = 0; !err && i < ARRAY_SIZE(knobs); i++)
		err = sysfs_create_file(&card->folder, &knobs[i].file);
	return err;
}

int knobs_init(void)
{
	root = kobject_create_and_add("lab", kernel_kobj);
	return root ? 0 : -ENOMEM;
}
