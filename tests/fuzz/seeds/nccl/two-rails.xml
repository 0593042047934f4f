<system version="1">
  <cpu numaid="0">
    <pci busid="0000:08:00.0" class="0x060400" vendor="0x1000" device="0xc030">
      <pci busid="0000:0f:00.0" class="0x030200" vendor="0x10de" device="0x2330" link_speed="32.0 GT/s PCIe" link_width="16"><gpu dev="0"/></pci>
      <pci busid="0000:0c:00.0" class="0x020000" vendor="0x15b3" device="0x1021" link_speed="16 GT/s" link_width="8">
        <nic><net name="mlx5_0" speed="200000" gdr="1"/><net name="mlx5_1" speed="100000"/></nic>
      </pci>
    </pci>
  </cpu>
  <cpu numaid="1">
    <pci busid="ffff:ff:01.0" class="0x060400">
      <pci busid="0001:00:00.0" class="0x030200"/><pci busid="0101:00:00.0" class="0x020700"/>
    </pci>
  </cpu>
</system>
