// SPDX-License-Identifier: GPL-2.0-or-later
/* register-service NAME: enters a service record, as sharp_am does when it starts. */
#include <infiniband/mad.h>
#include <string.h>

#define ID_GID_PKEY_LEASE_NAME 0x57

int main(int argc, char **argv)
{
	int classes[] = { IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_SA_CLASS }, number;
	struct ibmad_port *port = mad_rpc_open_port(NULL, 0, classes, 3);
	ib_sa_call_t call = { IB_SA_ATTR_SERVICERECORD, 0, ID_GID_PKEY_LEASE_NAME,
			      IB_MAD_METHOD_SET };
	uint8_t record[IB_SA_DATA_SIZE] = { 0 };
	char name[64] = "";
	ib_portid_t manager, self = { 0 };
	ibmad_gid_t gid;

	if (argc != 2 || !port || ib_resolve_smlid_via(&manager, 0, port) < 0 ||
	    ib_resolve_self_via(&self, &number, &gid, port) < 0)
		return 1;
	strncpy(name, argv[1], sizeof(name) - 1);
	mad_set_field64(record, 0, IB_SA_SR_ID_F, strlen(name));
	mad_set_array(record, 0, IB_SA_SR_GID_F, gid);
	mad_set_field(record, 0, IB_SA_SR_PKEY_F, 0xffff);
	mad_set_field(record, 0, IB_SA_SR_LEASE_F, UINT32_MAX);
	mad_set_array(record, 0, IB_SA_SR_NAME_F, name);
	return !sa_rpc_call(port, record, &manager, &call, 0);
}
