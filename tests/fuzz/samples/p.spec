Name: p
Version: 1
Release: 1
Summary: s
License: MIT
BuildArch: noarch
%description
d
%install
cp -a %{from} %{buildroot}/p
%files
/p
