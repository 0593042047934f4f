// SPDX-License-Identifier: GPL-2.0-or-later
/* MSI-X without an interrupt controller: a message's data is the Linux interrupt to run. */
#include <linux/irq.h>
#include <linux/irqdomain.h>
#include <linux/msi.h>

#include "card.h"

static void compose_message(struct irq_data *data, struct msi_msg *message)
{
	*message = (struct msi_msg){ .address_lo = 0xfee00000, .data = data->irq };
}

static int set_affinity(struct irq_data *data, const struct cpumask *mask, bool force)
{
	irq_data_update_effective_affinity(data, mask);
	return IRQ_SET_MASK_OK_DONE;
}

static struct irq_chip parent_chip = {
	.name = "lab",
	.irq_compose_msi_msg = compose_message,
	.irq_set_affinity = set_affinity,
};

static int allocate(struct irq_domain *domain, unsigned int irq, unsigned int count, void *unused)
{
	for (; count--; irq++)
		irq_domain_set_info(domain, irq, irq, &parent_chip, NULL, handle_simple_irq, NULL,
				    NULL);
	return 0;
}

static const struct irq_domain_ops parent_ops = { .alloc = allocate,
						  .free = irq_domain_free_irqs_common };
static struct irq_chip msi_chip = { .name = "lab-MSI" };
static struct msi_domain_info msi_info = {
	.flags = MSI_FLAG_USE_DEF_DOM_OPS | MSI_FLAG_USE_DEF_CHIP_OPS | MSI_FLAG_PCI_MSIX,
	.chip = &msi_chip,
};

struct irq_domain *msi_domain_create(void)
{
	struct fwnode_handle *node = irq_domain_alloc_named_fwnode("lab");
	struct irq_domain *parent = node ? irq_domain_create_tree(node, &parent_ops, NULL) : NULL;

	return parent ? pci_msi_create_irq_domain(node, &msi_info, parent) : NULL;
}

/* A masked vector stays pending. */
void msi_deliver(struct card *card)
{
	unsigned int vector;

	for_each_set_bit(vector, &card->pending_vectors, MSIX_VECTORS)
	{
		void __iomem *entry =
			(void __iomem *)card->bar + MSIX_TABLE + vector * PCI_MSIX_ENTRY_SIZE;

		if (readl(entry + PCI_MSIX_ENTRY_VECTOR_CTRL) & PCI_MSIX_ENTRY_CTRL_MASKBIT)
			continue;
		__clear_bit(vector, &card->pending_vectors);
		/* Enabling bottom halves again runs those that the handler raised. */
		local_bh_disable();
		generic_handle_irq_safe(readl(entry + PCI_MSIX_ENTRY_DATA));
		local_bh_enable();
	}
}
